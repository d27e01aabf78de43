package cli

import (
	"bytes"
	"context"
	"errors"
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
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

const (
	starter    = "triage"
	schemaFile = "manifest.schema.json"
)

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
	r, err := a.runExample(ctx, name, files[name])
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
		if err := a.showRun(view.Replay(r, cells.Builtins(), view.NoneInFull)); err != nil {
			return err
		}
		a.stdout.line("\nReplaying its receipt, offline:")
		defer a.stderr.line("\nNext: \"morphogen init\" starts a project. \"morphogen demo NAME\" runs one of %s.", strings.Join(names, ", "))
	}
	return a.printVerdict(result)
}

// runExample runs an example from a temporary folder, with no store but memory.
func (a *app) runExample(ctx context.Context, name, manifest string) (*receipt.Receipt, error) {
	folder, err := os.MkdirTemp("", "morphogen-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, manifests.Examples); err != nil {
		return nil, err
	}
	beside := func(suffix string) string {
		if _, err := fs.Stat(manifests.Examples, name+suffix); err != nil {
			return ""
		}
		return filepath.Join(folder, name+suffix)
	}
	o, p, err := a.load(ctx, filepath.Join(folder, manifest), sources{tools: beside(".tools.json")})
	if err != nil {
		return nil, err
	}
	args, err := (&arguments{file: beside(".args.json")}).read(o)
	if err != nil {
		return nil, err
	}
	host, _, err := (&answers{responses: beside(".responses.json"), concurrency: 1}).host(p.tools)
	if err != nil {
		return nil, err
	}
	return scheduler.Run(ctx, o, args, host)
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Start a project that runs at once",
		Long:  "Write the triage example, with arguments, scripted answers and the JSON Schema that\nlets an editor complete it. No file is replaced.",
		Args:  operands(0, 1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.initProject(append(args, ".")[0]) },
	}
}

func (a *app) initProject(folder string) error {
	manifest := examples()[starter]
	names := []string{manifest, starter + ".args.json", starter + ".responses.json", schemaFile}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is in the way, so nothing was written; name another folder", filepath.Join(folder, name))
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		from := manifests.Examples
		if name == schemaFile {
			from = manifests.Schemas
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		content = bytes.Replace(content, []byte("../schemas/"+schemaFile), []byte("./"+schemaFile), 1)
		if err := writeFile(filepath.Join(folder, name), content); err != nil {
			return err
		}
	}
	if a.json {
		return report(a.stdout, map[string][]string{"files": names})
	}
	a.stdout.line("Wrote %s.\n\nTry:", strings.Join(names, ", "))
	if folder != "." {
		a.stdout.line("  cd %q", folder)
	}
	a.stdout.line("  morphogen run %s --responses %s.responses.json", manifest, starter)
	a.stdout.line("  morphogen verify run.receipt.json %s\n  morphogen show last route", manifest)
	return nil
}

func (a *app) schemaCommand() *cobra.Command {
	kinds := []string{"manifest", "receipt"}
	return &cobra.Command{
		Use:       "schema [manifest|receipt]",
		Short:     "Print the JSON Schema of manifests or of receipts",
		Args:      operands(0, 1),
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			kind := append(args, kinds[0])[0]
			schema, err := fs.ReadFile(manifests.Schemas, kind+".schema.json")
			if err != nil {
				return fmt.Errorf("there is no schema %q; %s", kind, document.Suggest(kind, kinds))
			}
			a.stdout.jsonLine(bytes.TrimSpace(schema))
			return nil
		},
	}
}
