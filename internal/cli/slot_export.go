package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export [NAME...]",
		Short:   "Print all slots, or those named, with the values and files that they refer to",
		Example: "  morphogen slot export seen > state.json",
		RunE: func(cmd *cobra.Command, names []string) error {
			export, err := readStore(a, func(s *store.Store) (*store.Export, error) { return s.Export(cmd.Context(), names) })
			if err != nil {
				return err
			}
			export = cmp.Or(export, store.NewExport())
			var verdict error
			for _, name := range names {
				if !slices.ContainsFunc(export.Slots, func(slot store.Slot) bool { return slot.Name == name }) {
					a.stderr.line("the slot %q has no value in %s", name, a.dir)
					verdict = exitFailed
				}
			}
			if verdict != nil {
				return verdict
			}
			return report(a.stdout, export)
		},
	}
}

func (a *app) importCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Set the slots in an exported file: all of them, or none",
		Args:  operands(1, 1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.importSlots(cmd.Context(), args[0], force) },
	}
	cmd.Flags().BoolVar(&force, "force", false, "overwrite a slot that has another value")
	return cmd
}

func (a *app) importSlots(ctx context.Context, file string, force bool) error {
	const maxSize = 1 << 30 // one file in it can be as large as any document
	text, err := readDecodedUpTo(file, maxSize)
	if err != nil {
		return err
	}
	export, err := store.ParseExport(text)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	s, err := a.openStore()
	if err != nil {
		return err
	}
	switch err := s.Import(ctx, export, force); {
	case errors.Is(err, store.ErrDiffers):
		a.stderr.line("nothing was imported: %v; --force overwrites it", err)
		return exitFailed
	case err != nil:
		return err
	}
	a.stderr.line("imported %s", view.Count(len(export.Slots), "slot value"))
	return nil
}
