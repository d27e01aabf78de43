package cli

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/manifests/a2ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file has the commands that describe the morph format, or convert and sign a file.

func (a *app) morphSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a morph", Args: operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			schema, err := fs.ReadFile(manifests.Schemas, "morph.schema.json")
			a.stdout.text(string(schema))
			return err
		},
	}
}

func (a *app) morphGuideCommand() *cobra.Command {
	return &cobra.Command{
		Use: "guide", Short: "Print what an agent needs to know to write a morph", Args: operands(0, 0),
		Run: func(*cobra.Command, []string) { a.stdout.text(morph.Guide) },
	}
}

func (a *app) morphImportCommand() *cobra.Command {
	var id, location, out string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make a morph of A2UI messages, switched off",
		Long: `Make a morph of A2UI v0.9 messages, and name all that is lost on the way. A file
that is a morph already is added as it is. FILE may be - for standard input.`,
		Example: "  morphogen morph import card.json --in project\n  morphogen morph import card.jsonl -o card.json",
		Args:    operands(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.importMorph(args[0], id, morphs.Location(location), out)
		},
	}
	cmd.Flags().StringVar(&id, "id", "", "the morph's `id`; by default it is made of its name")
	cmd.Flags().StringVar(&location, "in", string(morphs.Global), "the `location`: project, team or global")
	cmd.Flags().StringVarP(&out, "output", "o", "", "only write the morph to this `file`; - for standard output")
	return cmd
}

func (a *app) importMorph(name, id string, location morphs.Location, out string) error {
	text, err := readDecoded(name)
	if err != nil {
		return err
	}
	imported, err := morphs.Import(name, text)
	if err != nil {
		return err
	}
	id, path := cmp.Or(id, imported.ID), out
	switch out {
	case "":
		path, err = a.addImported(id, location, imported.Text)
	case "-":
		a.stdout.jsonLine(bytes.TrimSpace(imported.Text))
	default:
		if err = checkDestination("morph", "-o", out, name); err == nil {
			id, err = morphs.IDOf(out), writeFile(out, imported.Text)
		}
	}
	if err != nil {
		return err
	}
	a.nameLosses(imported.Lost)
	switch {
	case out == "-":
	case a.json:
		return report(a.stdout, struct {
			ID   string   `json:"id"`
			Path string   `json:"path"`
			Lost []string `json:"lost"`
		}{id, path, imported.Lost})
	default:
		a.stdout.line("%s", path)
	}
	return nil
}

func (a *app) addImported(id string, location morphs.Location, text []byte) (path string, err error) {
	catalog, err := a.catalog()
	if err != nil {
		return "", err
	}
	m, err := catalog.Add(id, location, text)
	if errors.Is(err, morphs.ErrExists) {
		return "", fmt.Errorf("%w; give this one another with --id", err)
	} else if err != nil {
		return "", err
	}
	a.warn(m.Problems)
	a.stderr.line(`it is off; "morphogen morph on %s" turns it on`, id)
	return shownPath(catalog.Folders(), m.Path), nil
}

func (a *app) nameLosses(lost []string) {
	for _, loss := range lost {
		a.stderr.line("lost: %s", view.Flat(loss))
	}
}

func (a *app) morphExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export ID|FILE",
		Short:   "Print a morph's panel as A2UI messages",
		Long:    "Print a morph's panel as A2UI v0.9 messages, and name all that is lost on the way.\nYour settings and saved state are left out.",
		Example: "  morphogen morph export notebook > notebook.a2ui.json",
		Args:    operands(1, 1), ValidArgsFunction: a.completeMorphs,
		RunE: func(_ *cobra.Command, args []string) error { return a.exportMorph(args[0]) },
	}
}

func (a *app) exportMorph(name string) error {
	m, _, err := a.compiledMorph(name)
	if err != nil {
		return err
	}
	a.warn(m.Problems)
	messages, lost := a2ui.Export(m.File)
	if a.nameLosses(lost); a.json {
		a.stdout.value(value.MustParse(string(messages)))
	} else {
		a.stdout.jsonLine(bytes.TrimSpace(messages))
	}
	return nil
}

func (a *app) morphSignCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "sign ID|FILE --key KEY",
		Short: "Sign a morph, and print the key for a policy's trustedKeys",
		Long: `Sign a morph with an OpenSSH or PKCS #8 Ed25519 key, in place. The signature covers
all but "signature", "source", "enabled" and "state".`,
		Example: "  morphogen morph sign .cells/board.json --key ~/.ssh/id_ed25519",
		Args:    operands(1, 1), ValidArgsFunction: a.completeMorphs,
		RunE: func(_ *cobra.Command, args []string) error { return a.signMorph(args[0], key) },
	}
	cmd.Flags().StringVar(&key, "key", "", "the `file` of the private key")
	return cmd
}

func (a *app) signMorph(name, keyFile string) error {
	if keyFile == "" {
		return errors.New("sign needs a private key; give one with --key, such as ~/.ssh/id_ed25519")
	}
	m, _, err := a.compiledMorph(name)
	if err != nil {
		return err
	}
	a.warn(m.Problems)
	key, err := readPrivateKey(keyFile)
	if err != nil {
		return err
	}
	signed, err := morph.Sign(m.Path, m.Text, key)
	if err == nil {
		err = writeFile(m.Path, signed)
	}
	if err != nil {
		return err
	}
	public := morph.FormatKey(ed25519.PublicKey(key[ed25519.SeedSize:]))
	if a.json {
		return report(a.stdout, map[string]string{"path": m.Path, "key": public})
	}
	a.stdout.line("%s", public)
	return nil
}
