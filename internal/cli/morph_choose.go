package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// This file has the commands that make the user's choices about a morph.

// choosing returns a command that changes the morph which its first operand names,
// and then says how that stands.
func (a *app) choosing(use, short string, least, most int, choose func(c *morphs.Catalog, id string, rest []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: operands(least, most), ValidArgsFunction: a.completeMorphs,
		RunE: func(_ *cobra.Command, args []string) error {
			catalog, err := a.catalog()
			if err == nil {
				err = choose(catalog, args[0], args[1:])
			}
			if err != nil {
				return err
			}
			return a.printStanding(catalog, args[0])
		},
	}
}

// printStanding says how a morph stands, and what it still waits for.
func (a *app) printStanding(catalog *morphs.Catalog, id string) error {
	m, err := catalog.Get(id)
	switch {
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, m)
	}
	a.stdout.line("%s", view.Flat(m.Standing()))
	if m.IsLive() && !m.Trusted {
		a.stderr.line(untrustedHint)
	}
	if m.IsLive() && m.Approval.IsHeld() {
		a.stderr.line(`"morphogen morph reach %s" shows what is held, and "morphogen morph approve %[1]s" approves it`, id)
	}
	return nil
}

const untrustedHint = "this repository is not trusted, so its morphs read no feed and reach no agent; --trust trusts it"

func scopeOf(operands []string) (morphs.Scope, error) {
	switch {
	case len(operands) == 0 || operands[0] == string(morphs.Here):
		return morphs.Here, nil
	case operands[0] == string(morphs.Everywhere):
		return morphs.Everywhere, nil
	}
	return "", fmt.Errorf(`%q is no scope; write "everywhere", or nothing for this project`, operands[0])
}

func (a *app) morphSwitchCommand(word string, on bool) *cobra.Command {
	var extension string
	var unset bool
	cmd := a.choosing(word+" ID [everywhere]", "Turn a morph "+word+", in this project or in all", 1, 2, func(c *morphs.Catalog, id string, rest []string) error {
		switch scope, err := scopeOf(rest); {
		case err != nil:
			return err
		case extension != "" && scope == morphs.Everywhere:
			return errors.New("an extension is switched in each project, and not everywhere")
		case extension != "":
			return c.SetExtension(id, extension, on)
		case unset:
			return c.ClearSwitch(id, scope)
		default:
			return c.SetSwitch(id, scope, on)
		}
	})
	cmd.Flags().StringVar(&extension, "extension", "", "switch the morph's extension with this `id` instead")
	cmd.Flags().BoolVar(&unset, "unset", false, "remove the switch, so that the one for everywhere or the file's own applies")
	cmd.MarkFlagsMutuallyExclusive("extension", "unset")
	return cmd
}

func (a *app) morphApproveCommand() *cobra.Command {
	var fingerprint string
	cmd := a.choosing("approve ID", "Approve a morph's agent layer, code and credentials, as they stand", 1, 1, func(c *morphs.Catalog, id string, _ []string) error {
		m, err := c.Get(id)
		if err != nil {
			return err
		}
		if fingerprint == "" {
			fingerprint = m.Approval.Fingerprint
		}
		if err := c.Approve(id, fingerprint); err != nil {
			return err
		}
		if !a.json {
			printChanges(a.stdout, m.Approval.Changes)
		}
		return nil
	})
	cmd.Long = `Record, in your own config folder, that you approve what "morphogen morph reach ID"
lists as held, and print that. Any change to it holds the morph again.`
	cmd.Flags().StringVar(&fingerprint, "fingerprint", "", "approve only if the morph still has this `digest`, which reach prints")
	return cmd
}

// printChanges marks each line of a grant as new or gone.
func printChanges(p *printer, changes []morphs.Change) {
	lines := func(mark string, grant *morph.Grant) {
		if grant != nil {
			for line := range strings.Lines(grant.Text) {
				p.line("  %s %s", mark, strings.TrimRight(line, "\r\n"))
			}
		}
	}
	for _, change := range changes {
		grant, verb := change.After, "changed"
		if change.Before == nil {
			verb = "new"
		} else if change.After == nil {
			grant, verb = change.Before, "removed"
		}
		p.line("%s", view.Flat(verb+" "+grant.Kind+": "+grant.Name))
		lines("-", change.Before)
		lines("+", change.After)
	}
}

func (a *app) morphRevokeCommand() *cobra.Command {
	return a.choosing("revoke ID", "Withdraw a morph's approval", 1, 1, func(c *morphs.Catalog, id string, _ []string) error {
		if err := c.Revoke(id); err != nil {
			return err
		}
		listing, err := c.List()
		if err == nil && listing.Policy.AutoApprove {
			a.stderr.line(`your policy's autoApprove approves it all the same; "morphogen morph off %s" stops it`, id)
		}
		return err
	})
}

func (a *app) morphHideCommand(word, short string, hidden bool) *cobra.Command {
	return a.choosing(word+" ID", short, 1, 1, func(c *morphs.Catalog, id string, _ []string) error { return c.SetHidden(id, hidden) })
}

func (a *app) morphCopyCommand() *cobra.Command {
	return a.choosing("copy ID", "Make your own copy of a shared morph, which hides it in this project", 1, 1,
		func(c *morphs.Catalog, id string, _ []string) error { return c.Copy(id) })
}

func (a *app) morphMoveCommand() *cobra.Command {
	return a.choosing("move ID project|team|global", "Move a morph's file to another location", 2, 2,
		func(c *morphs.Catalog, id string, rest []string) error { return c.Move(id, morphs.Location(rest[0])) })
}

func (a *app) morphDeleteCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "delete ID", Short: "Delete a morph's file, and with its last copy its settings and state",
		Args: operands(1, 1), ValidArgsFunction: a.completeMorphs,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.morphRuntime(cmd.Context())
			if err != nil {
				return err
			}
			m, err := r.Catalog.Get(args[0])
			if err != nil {
				return err
			}
			path := shownPath(r.Catalog.Folders(), m.Path)
			if !yes {
				return fmt.Errorf("this would delete %s for good; give --yes if you mean it", path)
			}
			if err := r.Delete(cmd.Context(), m.ID); err != nil {
				return err
			}
			if a.json {
				return report(a.stdout, map[string]string{"deleted": m.Path})
			}
			if a.stdout.line("deleted %s", path); len(m.Shadowed) > 0 {
				return a.printStanding(r.Catalog, m.ID)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "really delete it")
	return cmd
}

func (a *app) completeMorphs(_ *cobra.Command, given []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if catalog, err := a.catalog(); err == nil && len(given) == 0 {
		if listing, err := catalog.List(); err == nil {
			for _, m := range listing.Morphs {
				ids = append(ids, cobra.CompletionWithDesc(m.ID, view.Flat(m.Name)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
