package morphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// Confirmation is a call that waits at its gate. It is an ordinary waiting run, so
// "morphogen gates" and the studio list it too.
type Confirmation struct {
	Run      string `json:"run"`
	Morph    string `json:"morph"`
	Name     string `json:"name"` // the morph's
	Tab      string `json:"tab,omitzero"`
	Question string `json:"question"`
	// Request is what would be sent: {method, url, headers?, body?}, with no credential filled in.
	Request value.Value `json:"request"`

	asked time.Time
}

func (c Confirmation) String() string {
	field := func(name string) string {
		return cmp.Or(c.Request.Get(name).TextOrEmpty(), c.Request.Get(name).String())
	}
	return view.Joined(c.Question, strings.TrimSpace(field("method")+" "+field("url")), field("body"))
}

func (r *Runtime) setConfirmation(m *Morph, run string, c *Confirmation) {
	r.mu.Lock()
	if delete(r.confirmations, run); c != nil {
		r.confirmations[run] = *c
	}
	r.mu.Unlock()
	r.publish(Update{Morph: m})
}

// Confirmations lists the calls that this runtime has started and that still wait, oldest first.
func (r *Runtime) Confirmations(ctx context.Context) ([]Confirmation, error) {
	r.mu.Lock()
	asked := slices.SortedFunc(maps.Values(r.confirmations), func(a, b Confirmation) int {
		return cmp.Or(a.asked.Compare(b.asked), strings.Compare(a.Run, b.Run))
	})
	r.mu.Unlock()
	if len(asked) == 0 {
		return nil, nil
	}
	revisions, err := r.Store.Revisions(ctx) // another process may have ended some
	return slices.DeleteFunc(asked, func(c Confirmation) bool { return revisions[c.Run] == 0 }), err
}

// callNote starts the launch note of a call's run, and the morph's id ends it.
const callNote = "morph call "

// IsCall reports whether a run's launch note is that of a morph's call, which only
// [Runtime.Resume] can go on with.
func IsCall(launchNote []byte) bool { return strings.HasPrefix(string(launchNote), callNote) }

// Confirm gives the user's answer to a call that waits, and returns when it has ended.
func (r *Runtime) Confirm(ctx context.Context, run string, send bool) (*Report, error) {
	answer := scheduler.Answer{Output: value.Text(organism.Reject), Executor: "person"}
	if send {
		answer.Output = value.Text(organism.Approve)
	}
	if current, err := user.Current(); err == nil {
		answer.By = current.Username
	}
	return r.resume(ctx, run, func(context.Context, *scheduler.Request) (scheduler.Answer, error) { return answer, nil })
}

// Resume goes on with a call whose gate has been decided in the store.
func (r *Runtime) Resume(ctx context.Context, run string) (*Report, error) {
	return r.resume(ctx, run, nil)
}

// resume runs the call as the morph now has it, and not as the store does: that
// may have come with a clone.
func (r *Runtime) resume(ctx context.Context, run string, decision scheduler.Executor) (*Report, error) {
	if r.Catalog.forAgent {
		return nil, ErrUsersOwn
	}
	note, err := r.Store.Launch(ctx, run)
	if err != nil || !IsCall(note) {
		return nil, fmt.Errorf("%s is no call of a morph", run)
	}
	journal, err := r.Store.Adopt(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", run, err)
	}
	defer journal.Close()
	m, err := r.live(strings.TrimPrefix(string(note), callNote))
	if err == nil && !m.mayUse(grantCall) {
		err = m.withheld("its calls")
	}
	var o *organism.Organism
	if err == nil {
		o, err = m.callOrganism(journal.Header.ManifestDigest.String())
	}
	if err != nil {
		defer r.setConfirmation(m, run, nil)
		return nil, errors.Join(fmt.Errorf("the call is dropped: %w", err), drop(ctx, journal))
	}
	r.mu.Lock()
	tab := r.confirmations[run].Tab
	r.mu.Unlock()
	return r.reporting(ctx, m, func(e *errand) error {
		e.tab = tab
		return e.drive(ctx, o, journal.Header.Args, journal, decision)
	})
}

// drop ends a call that can no longer be made. Its run has no tool, so nothing is sent.
func drop(ctx context.Context, journal *store.Journal) error {
	o, err := verify.Organism(journal.Header, cells.Builtins())
	if err != nil {
		return err
	}
	r, err := scheduler.Run(ctx, o, journal.Header.Args, scheduler.Host{Journal: journal, Gate: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return scheduler.Answer{}, errors.New("the morph no longer makes this call")
	}})
	if err != nil {
		return err
	}
	return journal.Finish(ctx, o.Manifest, r)
}
