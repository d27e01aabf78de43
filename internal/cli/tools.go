package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// toolFlags say what the host offers to manifests.
type toolFlags struct {
	toolbox.Options
	file string // of more tools
}

func (f *toolFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Config, "config", "", "a config `file` to use, and trust, in place of ./"+config.FileName)
	flags.StringVar(&f.file, "tools", "", "a `file` of the host's tools")
	flags.StringVar(&f.Workspace, "workspace", "", "a `folder` for the workspace tools to read and change, as the tree \".\"")
}

// acceptToolsFlag lets one set of flags serve every command of a script, also
// those that need no tool's signature.
func acceptToolsFlag(cmd *cobra.Command) {
	cmd.Flags().String("tools", "", "not needed here, and not read")
}

// addRunFlags adds the flags that matter only when tools are called.
func (f *toolFlags) addRunFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.AllowRead, "allow-read", nil, "a `folder` that fs.list and fs.read may use (repeatable)")
	flags.StringArrayVar(&f.AllowWrite, "allow-write", nil, "a `folder` that fs.write may use too (repeatable)")
	flags.StringArrayVar(&f.PassEnv, "pass-env", nil, "a `variable` with a provider's key, to hand to the commands that flags name (repeatable)")
}

// openToolbox reads the config and the tools file. It starts no server.
func (a *app) openToolbox(f toolFlags) (*toolbox.Box, error) {
	box, err := toolbox.Open(f.Options)
	if err != nil {
		return nil, err
	}
	a.cleanups = append(a.cleanups, box.Close)
	if f.file == "" {
		return box, nil
	}
	doc, err := readDocument(f.file)
	if err != nil {
		return nil, err
	}
	return box, box.AddFile(doc)
}

func (a *app) toolsCommand() *cobra.Command {
	var f toolFlags
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List the tools that manifests may name",
		Long:  "List the built-in tools, and those of the config, of its MCP servers, which this\nstarts, and of --tools.",
		Args:  operands(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.listTools(cmd.Context(), f) },
	}
	f.addFlags(cmd)
	return cmd
}

func (a *app) listTools(ctx context.Context, f toolFlags) error {
	box, err := a.openToolbox(f)
	if err != nil {
		return err
	}
	unlisted := errors.Join(box.ConnectAll(ctx)...)
	registry, err := box.Registry()
	if err != nil {
		return err
	}
	var signatures []value.Value
	rows := [][]string{{"TOOL", "EFFECT", "FROM", "PORTS", "DESCRIPTION"}}
	for _, tool := range registry.Tools() {
		entry, _ := box.Entry(tool.Name)
		source := entry.Source
		if box.IsHeld(tool.Name) {
			source += " (not trusted)"
		}
		signatures = append(signatures, tool.Signature().With("name", value.Text(tool.Name)).With("source", value.Text(source)))
		sentence, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
		rows = append(rows, []string{tool.Name, string(tool.Effect), source, portList(tool.Inputs) + " -> " + portList(tool.Outputs), value.Clip(sentence, 72)})
	}
	if a.json {
		return cmp.Or(report(a.stdout, signatures), unlisted)
	}
	a.stdout.table(rows)
	return unlisted
}

func portList(ports []organism.Port) string {
	names := make([]string, len(ports))
	for i := range ports {
		if names[i] = ports[i].Name; !ports[i].Required() {
			names[i] += "?"
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}
