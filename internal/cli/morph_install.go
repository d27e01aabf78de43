package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (a *app) morphInstallCommand() *cobra.Command {
	var id, location string
	cmd := &cobra.Command{
		Use:   "install [FILE | OWNER/REPO/PATH.json[@BRANCH] | URL | NAME]",
		Short: "Install a morph from a file, GitHub or a directory, switched off",
		Long: `Check a morph, and save it switched off, with a note of where it came from. A NAME
is looked for in your organisation's directories, and then in the public one.
With no operand, list what those have.`,
		Example: "  morphogen morph install ~/Downloads/queue.json --in team\n  morphogen morph install acme/tools/morphs/queue.json@main",
		Args:    operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, err := a.catalog()
			if err != nil {
				return err
			}
			listing, err := catalog.List()
			if err != nil {
				return err
			}
			installer := install.Installer{Directories: listing.Policy.Directories}
			if len(args) == 0 {
				return a.listDirectories(installer.List(cmd.Context()))
			}
			got, err := getMorph(cmd.Context(), installer, args[0])
			if err != nil {
				return err
			}
			return a.installMorph(catalog, cmp.Or(id, got.ID), morphs.Location(location), got.Text)
		},
	}
	cmd.Flags().StringVar(&id, "as", "", "the `id` to give it, in place of its file's name")
	cmd.Flags().StringVar(&location, "in", string(morphs.Global), "the `location`: project, team or global")
	return cmd
}

// getMorph does not send a mistyped path to GitHub: one whose first folder is here means a file.
func getMorph(ctx context.Context, installer install.Installer, operand string) (install.Morph, error) {
	exists := func(name string) bool { _, err := os.Stat(name); return err == nil }
	first, _, hasFolder := strings.Cut(filepath.ToSlash(operand), "/")
	switch {
	case strings.Contains(operand, "://"):
		return installer.Get(ctx, operand)
	case !hasFolder && filepath.Ext(operand) == "":
		return installer.Find(ctx, operand)
	case strings.Count(operand, "/") < 2 || filepath.IsAbs(operand) || exists(first) && !strings.Contains(operand, ".json@"):
		return install.File(operand)
	}
	return installer.Get(ctx, operand)
}

func (a *app) installMorph(catalog *morphs.Catalog, id string, location morphs.Location, text []byte) error {
	m, err := catalog.Add(id, location, text)
	switch {
	case errors.Is(err, morphs.ErrExists):
		return fmt.Errorf(`%w; give this one another with --as, or first run "morphogen morph delete %s"`, err, id)
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, m)
	}
	a.stdout.line("%s", shownPath(catalog.Folders(), m.Path))
	for _, problem := range m.Problems {
		a.stderr.line("%v", problem)
	}
	a.stderr.line(`it is off; read "morphogen morph reach %s", and turn it on with "morphogen morph on %[1]s"`, id)
	return nil
}

func (a *app) listDirectories(directories []install.Directory) (status error) {
	if a.json {
		return report(a.stdout, directories)
	}
	status = exitFailed
	for _, directory := range directories {
		if directory.Error != "" {
			a.stderr.line("%s", view.Flat(directory.Error))
			continue
		}
		status = nil
		a.stdout.line("%s", view.Flat(directory.Host))
		for _, entry := range directory.Entries {
			a.stdout.line("  %s", value.Clip(view.Flat(fmt.Sprintf("%-20s %s", entry.ID(), view.Joined(entry.Name, entry.Author, entry.Description))), 200))
		}
	}
	return status
}
