package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) digestCommand() *cobra.Command {
	var s sources
	cmd := &cobra.Command{
		Use:   "digest MANIFEST",
		Short: "Print the digest by which others embed a manifest",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.openProject(cmd.Context(), args[0], s)
			if err != nil {
				return err
			}
			sealed, err := p.loader.Seal(p.doc)
			if err != nil {
				return err
			}
			return a.printDigest(sealed.Digest)
		},
	}
	s.addFlags(cmd)
	acceptToolsFlag(cmd)
	return cmd
}

func (a *app) printDigest(digest value.Digest) error {
	if a.json {
		return report(a.stdout, map[string]value.Digest{"digest": digest})
	}
	a.stdout.line("%s", digest)
	return nil
}

func (a *app) packCommand() *cobra.Command {
	var s sources
	var folder string
	cmd := &cobra.Command{
		Use:   "pack MANIFEST",
		Short: "Bundle a manifest with all that it embeds",
		Long: `Print a bundle: one file with a manifest, the manifests that it embeds and the
stored values that they name. With --out, write it where a transport will find it.`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			bundle, err := a.pack(cmd.Context(), args[0], s)
			if err != nil {
				return err
			}
			return a.deliverBundle(folder, bundle)
		},
	}
	s.addFlags(cmd)
	acceptToolsFlag(cmd)
	cmd.Flags().StringVar(&folder, "out", "", "the `folder` to write the bundle into")
	return cmd
}

func (a *app) pack(ctx context.Context, path string, s sources) (*organism.Bundle, error) {
	p, err := a.openProject(ctx, path, s)
	if err != nil {
		return nil, err
	}
	sealed, err := p.loader.Seal(p.doc)
	if err != nil {
		return nil, err
	}
	return sealed.Pack(func(ref string) (value.Value, error) {
		for _, bundle := range p.bundles {
			if v := bundle.Values.Get(ref); !v.IsZero() {
				return v, nil
			}
		}
		return a.valueToPack(ctx, path, ref)
	})
}

func (a *app) valueToPack(ctx context.Context, path, ref string) (value.Value, error) {
	v, err := readStore(a, func(s *store.Store) (value.Value, error) { return s.Value(ctx, ref) })
	if err == nil && v.IsZero() {
		err = fmt.Errorf(`%s: a const names the value %s, which is not in the store; add it with "morphogen store put"`, path, ref)
	}
	return v, err
}

// deliverBundle prints a bundle, unless there is a folder to write it into.
func (a *app) deliverBundle(folder string, bundle *organism.Bundle) error {
	if folder == "" {
		a.stdout.value(bundle.Value())
		return nil
	}
	file := filepath.Join(folder, organism.BundleName(bundle.Root))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	if err := writeFile(file, []byte(bundle.Value().String()+"\n")); err != nil {
		return err
	}
	if a.json {
		return report(a.stdout, map[string]string{"digest": bundle.Root, "file": file})
	}
	a.stdout.line("%s", file)
	return nil
}

func (a *app) unpackCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "unpack BUNDLE",
		Short:             "Check a bundle, put it in the store, and print its digest",
		Args:              operands(1, 1),
		ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			doc, err := readDocument(args[0])
			if err != nil {
				return err
			}
			if !organism.IsBundle(doc) {
				return fmt.Errorf(`%s: this is not a bundle; make one with "morphogen pack"`, args[0])
			}
			bundle, err := organism.ReadBundle(doc)
			if err != nil {
				return err
			}
			sealed, err := a.keepBundle(cmd.Context(), bundle)
			if err != nil {
				return err
			}
			return a.printDigest(sealed.Digest)
		},
	}
}
