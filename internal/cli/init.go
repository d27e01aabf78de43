package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests"
)

const schemaFile = "manifest.schema.json"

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
		a.stdout.line("  cd %s", view.ShellWord(folder))
	}
	a.stdout.line("  morphogen run %s --responses %s.responses.json", manifest, starter)
	a.stdout.line("  morphogen verify run.receipt.json %s\n  morphogen show last route", manifest)
	return nil
}
