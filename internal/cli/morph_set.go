package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
)

func (a *app) morphSetCommand() *cobra.Command {
	var unset bool
	cmd := a.working("set ID KEY=VALUE... [everywhere]", "Set a morph's vars, or keys of its state", 2, math.MaxInt,
		func(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, rest []string) error {
			scope := morphs.Here
			if last := len(rest) - 1; last > 0 && rest[last] == string(morphs.Everywhere) {
				scope, rest = morphs.Everywhere, rest[:last]
			}
			if unset {
				return a.unsetVars(r.Catalog, m, scope, rest)
			}
			pairs, err := readPairs(rest)
			if err != nil {
				return err
			}
			return a.setMorph(ctx, r, m, scope, pairs)
		})
	cmd.Long = `A KEY that the morph declares among its vars is set for this project, or everywhere.
Any other is a key of its state. There, numbers, true and false keep their types,
and text in double quotes is always text.`
	cmd.Example = "  morphogen morph set sprint done=3\n  morphogen morph set tracker HOST=jira.example.com everywhere"
	cmd.Flags().BoolVar(&unset, "unset", false, "remove the values of the vars that are named")
	return cmd
}

func (a *app) setMorph(ctx context.Context, r *morphs.Runtime, m *morphs.Morph, scope morphs.Scope, pairs map[string]string) error {
	vars := map[string]string{}
	for _, v := range m.Vars {
		if text, given := pairs[v.Name]; given {
			vars[v.Name] = text
			delete(pairs, v.Name)
		}
	}
	switch {
	case len(pairs) > 0 && scope == morphs.Everywhere:
		return fmt.Errorf("only vars can be set everywhere; the state of %s is each project's own", m.ID)
	case len(pairs) > 0 && !m.IsLive():
		return a.refuse(m.Unusable())
	}
	for name, text := range vars {
		if err := r.Catalog.SetVar(m.ID, scope, name, text); err != nil {
			return err
		}
	}
	if len(pairs) == 0 {
		return a.printStanding(r.Catalog, m.ID)
	}
	return a.printReport(r.SetState(ctx, m.ID, scalars(pairs)))
}

func (a *app) unsetVars(catalog *morphs.Catalog, m *morphs.Morph, scope morphs.Scope, names []string) error {
	for _, name := range names {
		if err := m.CheckVar(name); err != nil {
			return err
		}
		if err := catalog.ClearVar(m.ID, scope, name); err != nil {
			return err
		}
	}
	return a.printStanding(catalog, m.ID)
}
