package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/mcpserver"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func (a *app) mcpCommand() *cobra.Command {
	var f jobFlags
	cmd := &cobra.Command{
		Use:   "mcp FOLDER",
		Short: "Serve a folder's organisms as MCP tools, on standard input and output",
		Long: `Serve each NAME.morphogen.json, .yaml or .yml in a folder that has an interface as
the MCP tool NAME. A call is a run: it is kept in the store, and returns its
outputs and its receipt's digest.`,
		Example: "  morphogen mcp ./organisms --model ollama/qwen3 --max-tokens 50000",
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			crew, err := a.hire(&f)
			if err != nil {
				return err
			}
			tools, err := a.organismTools(cmd.Context(), crew, args[0], launch{note: newLaunchNote(cmd.Flags(), crew.box.Secrets)})
			if err != nil {
				return err
			}
			ctx, leave := interruptible(cmd.Context())
			defer leave()
			return mcpserver.Serve(ctx, version(), tools, os.Stdin, os.Stdout)
		},
	}
	f.addFlags(cmd)
	return cmd
}

// organismTools leaves out a manifest that cannot run, and says why: one that
// is being edited should not take the others away.
func (a *app) organismTools(ctx context.Context, c *crew, folder string, l launch) ([]mcpserver.Tool, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var tools []mcpserver.Tool
	for _, entry := range entries {
		name, isManifest := organism.IsManifestName(entry.Name())
		path := filepath.Join(folder, entry.Name())
		if !isManifest || lacksInterface(path) {
			continue
		}
		if slices.ContainsFunc(tools, func(t mcpserver.Tool) bool { return t.Name == name }) {
			return nil, fmt.Errorf("%s: another file gives the tool %s too; rename one", path, name)
		}
		j, err := a.prepare(ctx, c, path)
		if err == nil {
			err = cmp.Or(callable(j.organism), a.furnish(ctx, j))
		}
		if err != nil {
			a.stderr.line("%s is not served:\n%v", path, err)
			continue
		}
		tools = append(tools, mcpserver.Tool{Name: name, Organism: j.organism, Run: func(ctx context.Context, named value.Value) (*receipt.Receipt, error) {
			args, err := j.organism.ArgsByName(named)
			if err != nil {
				return nil, err
			}
			one := *j
			if one.organism.Layer == nil { // a morph may have been approved since
				if err := a.govern(ctx, c, &one); err != nil {
					return nil, err
				}
			}
			run, err := a.execute(ctx, one.organism, one.host, args, l)
			if run.unsaved != nil { // the caller still needs to know what the run did
				notice("the receipt %s was not stored: %v", run.receipt.Digest, run.unsaved)
			}
			return run.receipt, err
		}})
	}
	if len(tools) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to serve; a tool is a NAME.morphogen.yaml or .json that has an interface", folder)
	}
	return tools, nil
}

func lacksInterface(path string) bool {
	doc, err := document.Read(path)
	return err == nil && doc.Root().Get("interface").Missing()
}

// callable refuses an organism that needs an argument which its interface does not offer.
func callable(o *organism.Organism) error {
	for _, end := range o.Arguments() {
		if name := o.ArgumentName(end); o.Port(end).Required() && name == o.EndName(end) {
			return fmt.Errorf("it needs the argument %s, which is not in its interface; give it a name there, or a default", name)
		}
	}
	return nil
}
