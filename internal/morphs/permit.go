package morphs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// mayUse reports whether the morph's grants of one kind are in force. They stay so
// while only others have changed: a new guard does not stop a feed or a view.
func (m *Morph) mayUse(kind string) bool {
	return m.MayUseNetwork() && !slices.ContainsFunc(m.Approval.Changes, func(c Change) bool {
		if c.After == nil { // a view without its stylesheet is not the one that was approved, nor a script from elsewhere
			return c.Before.Kind == kind && (kind == grantScript || kind == grantView && strings.HasPrefix(c.Before.Name, "css"))
		}
		return c.After.Kind == kind
	})
}

func (m *Morph) mayRunHelper() bool { return m.mayUse(grantHelper) && m.mayUse(grantScript) }

// MayRunViews reports whether the code of its views may run.
func (m *Morph) MayRunViews() bool {
	return m.mayUse(grantView) && slices.ContainsFunc(m.Approval.Grants, func(g morph.Grant) bool { return g.Kind == grantView })
}

// withheld says why a part of the morph may not be used.
func (m *Morph) withheld(part string) error {
	switch {
	case !m.IsLive():
		return m.Unusable()
	case !m.Trusted:
		return fmt.Errorf(`the morph %s may not use %s, since the repository is not trusted; "morphogen trust" trusts it`, m.ID, part)
	}
	return fmt.Errorf(`the morph %s may not use %s until it is approved; "morphogen morph approve %[1]s" does that`, m.ID, part)
}

// permit says what of the world a morph may have.
func (m *Morph) permit() feed.Permit {
	permit := feed.Permit{Trusted: m.Trusted}
	if p, err := m.Program(); err == nil && m.mayUse(grantCredential) {
		permit.Sends = func(credential feed.Credential, host string) bool {
			return slices.ContainsFunc(p.Reach().Requests, func(to compile.Destination) bool {
				return address.Hostname(to.Host) == host && slices.Contains(to.Credentials, string(credential))
			})
		}
	}
	return permit
}

// keepAsking takes away the mode in which an agent edits without asking. The
// command that sets a mode is left for the user to send.
func keepAsking(effects []viewtree.Effect) {
	for _, effect := range effects {
		if stage := effect.Stage; stage != nil && stage.Command && setsMode(stage.Text) {
			stage.Command, stage.Send = false, false
		}
		desk := effect.Desk
		if run := effect.Run; run != nil {
			desk, run.Stage = &run.Desk, run.Stage || run.Command && setsMode(run.Desk.Prompt)
		}
		if desk != nil && desk.Mode == string(chat.Auto) {
			desk.Mode = string(chat.Default)
		}
	}
}

func setsMode(prompt string) bool {
	words := strings.Fields(prompt)
	return len(words) > 1 && strings.EqualFold(words[0], "/mode")
}
