package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
)

func (a *app) morphListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the morphs, and say how each stands",
		Args:  operands(0, 0),
		RunE:  func(*cobra.Command, []string) error { return a.listMorphs() },
	}
}

func (a *app) listMorphs() error {
	catalog, err := a.catalog()
	if err != nil {
		return err
	}
	listing, err := catalog.List()
	switch {
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, listing)
	case len(listing.Morphs) == 0:
		a.stderr.line(`there are no morphs yet; "morphogen morph new" makes one`)
		return nil
	}
	rows := [][]string{{"ID", "STATUS", "SWITCH", "APPROVAL", "LOCATION", "NAME", "NOTES"}}
	for _, m := range listing.Morphs {
		rows = append(rows, []string{m.ID, string(m.Status), m.Switch(), string(m.Approval.Consent), string(m.Location), m.Name, view.Joined(m.Notes()...)})
	}
	if a.stdout.table(rows); !listing.Trusted {
		a.stderr.line(untrustedHint)
	}
	return nil
}

// shownPath is relative to the project, if it is inside.
func shownPath(folders morphs.Folders, path string) string {
	return strings.TrimPrefix(path, folders.Project+string(filepath.Separator))
}
