package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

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
