package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) storeCommand() *cobra.Command {
	put := &cobra.Command{
		Use:   "put FILE",
		Short: "Store the value in a JSON or YAML file, and print its digest",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := readValue(args[0])
			if err != nil {
				return err
			}
			s, err := a.openStore()
			if err != nil {
				return err
			}
			if err := s.PutValue(cmd.Context(), v); err != nil {
				return err
			}
			return a.printDigest(v.Digest())
		},
	}
	get := &cobra.Command{
		Use:   "get DIGEST",
		Short: "Print a stored value, or the bytes of a file",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := a.storedValue(cmd.Context(), args[0])
			if digest, ok := value.ParseDigest(args[0]); ok && err == nil && v.IsZero() {
				if data, err := readStore(a, func(s *store.Store) ([]byte, error) { return s.Blob(cmd.Context(), digest) }); err == nil && a.store != nil {
					return a.stdout.bytes(data)
				}
			}
			return a.printFound(v, err, "there is no value or file "+args[0])
		},
	}
	has := &cobra.Command{
		Use:   "has DIGEST",
		Short: "Say whether a value is stored; the exit status is 1 if it is not",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := a.storedValue(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if a.stdout.value(value.Bool(!v.IsZero())); v.IsZero() {
				return exitFailed
			}
			return nil
		},
	}
	check := &cobra.Command{
		Use:   "check",
		Short: "Look for damage in the store; the exit status is 1 if there is any",
		Args:  operands(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.checkStore(cmd.Context()) },
	}
	return family("store", "Put and get the values that ref ports name, and check the store", put, get, has, check)
}

func (a *app) checkStore(ctx context.Context) error {
	if !store.Exists(a.dir) {
		return fmt.Errorf("there is no store in %s", a.dir)
	}
	damage, err := store.Check(ctx, a.dir)
	if err != nil {
		return err
	}
	var verdict error
	if len(damage) > 0 {
		verdict = exitFailed
	}
	if a.json {
		return cmp.Or(report(a.stdout, struct {
			OK     bool     `json:"ok"`
			Damage []string `json:"damage"`
		}{verdict == nil, damage}), verdict)
	}
	if verdict == nil {
		a.stdout.line("the store in %s is whole", a.dir)
	}
	for _, piece := range damage {
		a.stdout.line("%s", view.Flat(piece))
	}
	return verdict
}

func (a *app) storedValue(ctx context.Context, ref string) (value.Value, error) {
	if !value.IsRef(ref) {
		return value.Value{}, fmt.Errorf("%q is not a digest; write blake3: and 64 hex digits", ref)
	}
	return readStore(a, func(s *store.Store) (value.Value, error) { return s.Value(ctx, ref) })
}

// printFound prints what a look-up gave, or says what is lacking.
func (a *app) printFound(v value.Value, err error, lack string) error {
	if err != nil {
		return err
	}
	if v.IsZero() {
		place := "in " + a.dir
		if a.mirror != nil {
			place = "at " + a.mirror.Place()
		}
		a.stderr.line("%s %s", lack, place)
		return exitFailed
	}
	a.stdout.value(v)
	return nil
}
