package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func (a *app) callCommand() *cobra.Command {
	var f jobFlags
	given := arguments{byName: true}
	cmd := &cobra.Command{
		Use:   "call MANIFEST",
		Short: "Run an organism as a function, by the names in its interface",
		Long: `Run a manifest or a bundle on arguments by interface name, as tool-def describes
them, and print its outputs as JSON. The receipt goes to the store alone.`,
		Example: `  echo '{"ticket": "Export hangs"}' | morphogen call triage.morphogen.json --args - --model ollama/qwen3`,
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.call(cmd.Context(), args[0], &f, &given, cmd.Flags())
		},
	}
	f.addFlags(cmd)
	given.addFlags(cmd)
	return cmd
}

func (a *app) call(ctx context.Context, path string, f *jobFlags, given *arguments, flags *pflag.FlagSet) error {
	crew, err := a.hire(f)
	if err != nil {
		return err
	}
	j, err := a.prepare(ctx, crew, path)
	if err != nil {
		return err
	}
	args, err := given.read(j.organism, a.fileKeeper(ctx, crew.box.Secrets))
	if err != nil {
		return err
	}
	if err := a.furnish(ctx, j); err != nil {
		return err
	}
	journal, err := a.startJournal(ctx, launch{note: newLaunchNote(flags, crew.box.Secrets)})
	if err != nil {
		return err
	}
	run, status, err := a.attended(ctx, j, args, f, journal)
	if err != nil {
		return err
	}
	r := run.receipt
	return cmp.Or(report(a.stdout, struct {
		OK             bool             `json:"ok"`
		Outcome        receipt.Outcome  `json:"outcome"`
		Outputs        value.Value      `json:"outputs"`
		ReceiptDigest  value.Digest     `json:"receiptDigest"`
		ManifestDigest value.Digest     `json:"manifestDigest"`
		Error          *receipt.Failure `json:"error,omitzero"`
	}{r.Outcome == receipt.Complete, r.Outcome, r.Outputs, r.Digest, r.ManifestDigest, r.Failure}), run.unsaved, status)
}

func (a *app) toolDefCommand() *cobra.Command {
	var f inspectFlags
	var format string
	cmd := &cobra.Command{
		Use:   "tool-def MANIFEST",
		Short: "Print an organism's interface as a tool definition for a model's API",
		Args:  operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "openai" && format != "anthropic" {
				return fmt.Errorf("there is no format %q; %s", format, document.Suggest(format, []string{"openai", "anthropic"}))
			}
			o, err := a.inspect(cmd.Context(), args[0], f)
			if err != nil {
				return err
			}
			if err := callable(o); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return a.printToolDef(o, args[0], format)
		},
	}
	f.addFlags(cmd)
	cmd.Flags().StringVarP(&format, "format", "f", "openai", "openai or anthropic")
	return cmd
}

func (a *app) printToolDef(o *organism.Organism, path, format string) error {
	type definition struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parameters,omitzero"`
		InputSchema jsontext.Value `json:"input_schema,omitzero"`
	}
	manifest := o.Manifest.Value
	file, _ := organism.IsManifestName(filepath.Base(path))
	name := cmp.Or(strings.TrimPrefix(manifest.Get("key").TextOrEmpty(), "organism:"), file)
	def := definition{
		Name:        fmt.Sprintf("%.64s", regexp.MustCompile(`[^A-Za-z0-9_-]`).ReplaceAllString(name, "_")),
		Description: cmp.Or(manifest.Get("note").TextOrEmpty(), organism.Title(manifest)),
	}
	inputs, _ := o.InterfaceSchemas()
	if format == "anthropic" {
		def.InputSchema = organism.OrderedSchema(inputs)
		return report(a.stdout, def)
	}
	def.Parameters = organism.OrderedSchema(inputs)
	return report(a.stdout, struct {
		Type     string     `json:"type"`
		Function definition `json:"function"`
	}{"function", def})
}
