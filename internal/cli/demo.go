package cli

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

const starter = "triage"

// examples maps the name of each embedded example to its manifest's file.
func examples() map[string]string {
	files := map[string]string{}
	entries, _ := fs.ReadDir(manifests.Examples, ".") // embedded, so it is there
	for _, entry := range entries {
		if name, ok := organism.IsManifestName(entry.Name()); ok {
			files[name] = entry.Name()
		}
	}
	return files
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [EXAMPLE]",
		Short: "Run and verify a built-in example, offline",
		Long:  "Run a built-in example with scripted model answers, and verify its receipt. It needs\nno key or network, and leaves no file behind.",
		Args:  operands(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return slices.Sorted(maps.Keys(examples())), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.demo(cmd.Context(), append(args, starter)[0]) },
	}
}

func (a *app) demo(ctx context.Context, name string) error {
	files := examples()
	names := slices.Sorted(maps.Keys(files))
	if files[name] == "" {
		return fmt.Errorf("there is no example %q; the examples are %s", name, strings.Join(names, ", "))
	}
	r, err := a.runExample(ctx, files[name])
	if err != nil {
		return err
	}
	// The receipt is read back from its bytes, as anyone else would get it.
	if r, err = receipt.Parse(name, r.Bytes()); err != nil {
		return err
	}
	result, err := verify.Receipt(r, cells.Builtins())
	if err != nil {
		return err
	}
	if !a.json {
		a.stdout.line("Running the example %s. Its model answers are scripted.\n", name)
		if err := a.showRun(view.Replay(r, view.NoneInFull)); err != nil {
			return err
		}
		a.stdout.line("\nReplaying its receipt, offline:")
		defer a.stderr.line("\nNext: \"morphogen init\" starts a project. \"morphogen demo NAME\" runs one of %s.", strings.Join(names, ", "))
	}
	return a.printVerdict(result)
}

// runExample runs an example from a temporary folder, with no store but memory.
func (a *app) runExample(ctx context.Context, manifest string) (*receipt.Receipt, error) {
	folder, err := os.MkdirTemp("", "morphogen-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, manifests.Examples); err != nil {
		return nil, err
	}
	e := example(filepath.Join(folder, manifest))
	j, err := a.prepareExample(ctx, e, sources{})
	if err != nil {
		return nil, err
	}
	args, err := (&arguments{file: e.beside("args")}).read(j.organism, nil)
	if err != nil {
		return nil, err
	}
	return scheduler.Run(ctx, j.organism, args, j.host)
}
