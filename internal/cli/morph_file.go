package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file has the commands that make or read a morph's file, and run nothing.

const blankMorph = `{
  "schemaVersion": 1,
  "name": %s,
  "state": { "count": 0 },
  "surface": {
    "title": "{{name}}",
    "body": "Pressed {{state.count | plural:time}}.",
    "actions": [
      { "label": "Count", "state": { "inc": { "key": "count" } } }
    ]
  }
}
`

func (a *app) morphNewCommand() *cobra.Command {
	var from, location string
	cmd := &cobra.Command{
		Use:     "new ID",
		Short:   "Write a new morph, switched off",
		Long:    "Write a small morph to edit, or a copy of a starter: " + some(starters.IDs()) + ".\nAn ID that is a starter's name gives that starter.",
		Example: "  morphogen morph new specs --from spec-board --in team",
		Args:    operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.newMorph(args[0], from, morphs.Location(location))
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the `starter` to copy")
	cmd.Flags().StringVar(&location, "in", string(morphs.Global), "the `location`: project, team or global")
	return cmd
}

func (a *app) newMorph(id, from string, location morphs.Location) error {
	text := fmt.Appendf(nil, blankMorph, value.Text(id))
	if starter, found := starters.Get(cmp.Or(from, id)); found {
		text = starter.Data
	} else if from != "" {
		return fmt.Errorf("there is no starter %q; %s", from, document.Suggest(from, starters.IDs()))
	}
	catalog, err := a.catalog()
	if err != nil {
		return err
	}
	m, err := catalog.Add(id, location, text)
	switch {
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, m)
	}
	a.stdout.line("%s", shownPath(catalog.Folders(), m.Path))
	a.stderr.line(`it is off; "morphogen morph on %s" turns it on`, id)
	return nil
}

// compiledMorph finds a morph by its file or its id, and compiles it.
func (a *app) compiledMorph(name string) (*morphs.Morph, *compile.Program, error) {
	catalog, err := a.catalog()
	if err != nil {
		return nil, nil, err
	}
	m, err := catalog.Get(name)
	if errors.Is(err, morphs.ErrNoMorph) && isFile(name) {
		m, err = catalog.Examine(name)
	}
	if err != nil {
		return nil, nil, err
	}
	p, err := m.Program()
	return m, p, err
}

func (a *app) morphCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE...",
		Short: "List what would be dropped from a morph, and why",
		Long:  "The exit status is 1 if a part would be dropped or shortened, and 2 if the file is no morph.\nThe id of a morph may stand for its file.",
		Args:  operands(1, math.MaxInt),
		RunE: func(_ *cobra.Command, names []string) error {
			var worst exitStatus
			for _, name := range names {
				status, err := a.checkMorph(name)
				if worst = max(worst, status); err != nil {
					return err
				}
			}
			if worst == 0 {
				return nil
			}
			return worst
		},
	}
}

func (a *app) checkMorph(name string) (status exitStatus, _ error) {
	m, p, err := a.compiledMorph(name)
	found := checkReport{File: name}
	switch problems, isProblems := errors.AsType[document.Problems](err); {
	case isProblems:
		found.Problems, status = problems, exitBadInput
	case err != nil:
		found.Problems, status = document.Problems{{Message: err.Error()}}, exitBadInput
	case len(m.Problems) > 0:
		found.Problems, status = m.Problems, exitFailed
	}
	if found.OK = status == 0; err == nil && m.Reason != "" {
		found.Warnings = document.Problems{{File: m.Path, Message: "here it would be " + string(m.Status) + ": " + m.Reason}}
	}
	if a.warn(found.Warnings); status != 0 {
		a.stderr.line("%v", found.Problems)
	}
	switch {
	case a.json:
		return status, report(a.stdout, found)
	case status == exitFailed:
		a.stdout.line("%s: %s; the rest works", name, view.Count(len(m.Problems), "problem"))
	case status == 0:
		a.stdout.line("%s: ok, nothing dropped; %s", name, view.Count(len(p.Organisms()), "organism"))
	}
	return status, nil
}

func (a *app) morphCompileCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:   "compile FILE",
		Short: "Print the organism that takes a morph's events, as a bundle",
		Long: `Print the bundle of the organism that takes a morph's events. With --out, write that
and the organisms of its calls, lookups, guards and runs. The id of a morph may
stand for its file.`,
		Example: "  morphogen morph compile board.json > board.bundle.json\n  morphogen graph board.bundle.json",
		Args:    operands(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.compileMorph(args[0], folder) },
	}
	cmd.Flags().StringVar(&folder, "out", "", "the `folder` to write a bundle of each organism into")
	return cmd
}

func (a *app) compileMorph(name, folder string) error {
	m, p, err := a.compiledMorph(name)
	if err != nil {
		return err
	}
	a.warn(m.Problems)
	organisms := []*organism.Organism{p.Events}
	if folder != "" {
		organisms = p.Organisms()
	}
	for _, o := range organisms {
		bundle, err := o.Manifest.Pack(nil) // a morph names no stored value
		if err == nil {
			err = a.deliverBundle(folder, bundle)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) morphReachCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reach ID|FILE", Short: "List all that a morph can touch, and what of it waits for your approval",
		Args: operands(1, 1), ValidArgsFunction: a.completeMorphs,
		RunE: func(_ *cobra.Command, args []string) error { return a.printReach(args[0]) },
	}
}

func (a *app) printReach(name string) error {
	m, p, err := a.compiledMorph(name)
	if err != nil {
		return err
	}
	feeds, _, err := a.morphFeeds()
	if err != nil {
		return err
	}
	reach := morphs.ReachOf(p, feeds)
	if a.json {
		return report(a.stdout, struct {
			ID           string `json:"id"`
			morphs.Reach `json:",inline"`
			Approval     morphs.Approval `json:"approval"`
		}{m.ID, reach, m.Approval})
	}
	for _, line := range reach.Lines() {
		a.stdout.line("%s", view.Flat(line))
	}
	if m.Approval.IsHeld() {
		a.stdout.line("\nheld until you approve it, with the fingerprint %s", m.Approval.Fingerprint)
		printChanges(a.stdout, m.Approval.Changes)
	}
	return nil
}
