package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) slotCommand() *cobra.Command {
	var key string
	unset := func(name string) string {
		if key != "" {
			return fmt.Sprintf("the slot %q has no value for the key %q", name, key)
		}
		return fmt.Sprintf("the slot %q has no value", name)
	}
	get := &cobra.Command{
		Use:   "get NAME",
		Short: "Print a slot's value",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := readStore(a, func(s *store.Store) (value.Value, error) { return a.slots(s).Slot(cmd.Context(), args[0], key) })
			return a.printFound(v, err, unset(args[0]))
		},
	}
	set := &cobra.Command{
		Use:     "set NAME FILE",
		Short:   "Set a slot to the value in a JSON or YAML file",
		Example: "  echo 0 | morphogen slot set counter -",
		Args:    operands(2, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.setSlot(cmd.Context(), args[0], key, args[1]) },
	}
	remove := &cobra.Command{
		Use:   "delete NAME",
		Short: "Forget a slot's value, so that a read gives its default",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			deleted, err := readStore(a, func(s *store.Store) (bool, error) { return s.DeleteSlot(cmd.Context(), args[0], key) })
			if deleted {
				return err
			}
			return a.printFound(value.Value{}, err, unset(args[0]))
		},
	}
	for _, cmd := range []*cobra.Command{get, set, remove} {
		cmd.Flags().StringVar(&key, "key", "", "the key within the slot")
	}
	list := &cobra.Command{
		Use:   "list [NAME]",
		Short: "List the values of all slots, or of one",
		Args:  operands(0, 1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.listSlots(cmd.Context(), append(args, "")[0]) },
	}
	return family("slot", "Read and change the state that outlives runs", get, set, remove, list, a.exportCommand(), a.importCommand())
}

func (a *app) setSlot(ctx context.Context, name, key, file string) error {
	if !organism.IsID(name) {
		return fmt.Errorf("%q cannot name a slot; use up to 64 of a-z, 0-9 and -, starting with a letter", name)
	}
	if err := value.Text(key).Check(); err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	v, err := readValue(file)
	if err != nil {
		return err
	}
	s, err := a.openStore()
	if err != nil {
		return err
	}
	return a.slots(s).SetSlot(ctx, name, key, v)
}

// slots returns the cluster's if the command has one, since those are apart from the store's.
func (a *app) slots(s *store.Store) scheduler.Store {
	if a.mirror != nil {
		return a.mirror
	}
	return s
}

func (a *app) listSlots(ctx context.Context, name string) error {
	slots, err := readStore(a, func(s *store.Store) ([]store.Slot, error) { return s.Slots(ctx, name) })
	switch {
	case err != nil:
		return err
	case len(slots) == 0 && name != "":
		return a.printFound(value.Value{}, nil, fmt.Sprintf("the slot %q has no value", name))
	case a.json:
		return report(a.stdout, slots)
	case len(slots) == 0:
		a.stderr.line("no slot has a value in %s", a.dir)
		return nil
	}
	rows := [][]string{{"SLOT", "KEY", "VALUE"}}
	for _, slot := range slots {
		rows = append(rows, []string{slot.Name, slot.Key, slot.Value.Excerpt()})
	}
	a.stdout.table(rows)
	return nil
}
