package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
)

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
