package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) manifestsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "manifests [DIGEST]",
		Short: "List the manifests in the store, or print one",
		Args:  operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listManifests(cmd.Context())
			}
			v, err := readStore(a, func(s *store.Store) (value.Value, error) { return s.FindManifest(cmd.Context(), args[0]) })
			if errors.Is(err, store.ErrNoManifest) {
				err = nil
			}
			return a.printFound(v, err, "there is no manifest "+args[0])
		},
	}
}

func (a *app) listManifests(ctx context.Context) error {
	manifests, err := readStore(a, func(s *store.Store) ([]store.ManifestInfo, error) { return s.Manifests(ctx) })
	switch {
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, manifests)
	case len(manifests) == 0:
		a.stderr.line("there are no manifests in %s yet", a.dir)
		return nil
	}
	rows := [][]string{{"DIGEST", "CELLS", "NAME"}}
	for _, m := range manifests {
		rows = append(rows, []string{m.Digest.String(), fmt.Sprint(m.Cells), m.Title})
	}
	a.stdout.table(rows)
	return nil
}
