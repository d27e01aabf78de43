package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/system"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// arguments are the flags that give a run its input.
type arguments struct {
	file     string
	pairs    []string
	fallback value.Value // stands in for the file; an --arg changes one part of it
	byName   bool        // the file goes by interface names
}

func (f *arguments) addFlags(cmd *cobra.Command) {
	keys := "input cell and port"
	if f.byName {
		keys = "interface name"
	}
	cmd.Flags().StringVar(&f.file, "args", "", "a `file` of arguments by "+keys+"; - for standard input")
	cmd.Flags().StringArrayVar(&f.pairs, "arg", nil, "one argument, as `NAME=VALUE` or NAME=@FILE (repeatable)")
}

// defaultTo uses NAME.args.json beside the manifest, if no arguments were given.
func (f *arguments) defaultTo(manifest string) {
	name, _ := organism.IsManifestName(manifest)
	if _, err := os.Stat(name + ".args.json"); err == nil && f.fallback.IsZero() && f.file == "" && len(f.pairs) == 0 {
		f.file = name + ".args.json"
	}
}

func (f *arguments) files() []string {
	files := []string{f.file}
	for _, pair := range f.pairs {
		if _, file, ok := strings.Cut(pair, "=@"); ok {
			files = append(files, file)
		}
	}
	return files
}

// read returns the arguments by cell and port. An --arg wins over the file.
func (f *arguments) read(o *organism.Organism, keep fileKeeper) (value.Value, error) {
	args, err := readWith(f.file, func(doc *document.Document) (value.Value, error) {
		if f.byName { // as a model may have written them, so they name no file
			return o.ArgsByName(doc.Root().Value)
		}
		if err := o.CheckArgs(doc.Root()); err != nil {
			return value.Value{}, err
		}
		return keep.named(o, doc.Root().Value, filepath.Dir(f.file))
	})
	if err != nil {
		return args, err
	}
	if f.file == "" {
		args = f.fallback
	}
	given := map[organism.End]bool{}
	for _, pair := range f.pairs {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return args, fmt.Errorf("--arg %s: write it as NAME=VALUE", view.Flat(pair))
		}
		end, err := o.Argument(name)
		if err != nil {
			return args, fmt.Errorf("--arg: %w", err)
		}
		if given[end] {
			return args, fmt.Errorf("--arg %s is given twice", name)
		}
		var v value.Value
		if port := o.Port(end); port.Type == organism.File {
			v, err = keep(strings.TrimPrefix(text, "@"))
		} else {
			v, err = argumentValue(port.Type, text)
		}
		if err != nil {
			return args, fmt.Errorf("--arg %s: %w", name, err)
		}
		given[end], args = true, o.SetArgument(args, end, v)
	}
	return args, o.RequireArgs(args)
}

// A fileKeeper puts a file in the store, and returns what a file port carries.
type fileKeeper func(path string) (value.Value, error)

func (a *app) fileKeeper(ctx context.Context, secrets *secret.Keeper) fileKeeper {
	return func(path string) (value.Value, error) {
		file, err := os.Open(path)
		if err != nil {
			return value.Value{}, err
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, organism.MaxFileSize+1))
		if err != nil {
			return value.Value{}, err
		}
		s, err := a.openStore()
		if err != nil {
			return value.Value{}, err
		}
		// Until the run begins, nothing else tells gc that the file is in use.
		hold, err := s.Start(ctx, store.NewRunID(), "", nil)
		if err != nil {
			return value.Value{}, err
		}
		a.cleanups = append(a.cleanups, hold.Close)
		kept, err := scheduler.KeepFile(ctx, secrets.GuardBlobs(s), path, system.MediaType(path, data), data)
		return kept.Value(), err
	}
}

// named keeps the files that arguments give by a path within folder, or below
// it. A file of arguments may come from anyone, so it can reach no others.
func (keep fileKeeper) named(o *organism.Organism, args value.Value, folder string) (value.Value, error) {
	for _, end := range o.Arguments() {
		port := o.Port(end)
		path, isPath := args.Get(o.Cells[end.Cell].ID).Get(port.Name).Text()
		if port.Type != organism.File || !isPath {
			continue
		}
		if !liesWithin(folder, filepath.FromSlash(path)) {
			return args, fmt.Errorf("the argument %s: %q is outside %s; pass such a file with --arg", o.ArgumentName(end), path, folder)
		}
		file, err := keep(filepath.Join(folder, filepath.FromSlash(path)))
		if err != nil {
			return args, fmt.Errorf("the argument %s: %w", o.ArgumentName(end), err)
		}
		args = o.SetArgument(args, end, file)
	}
	return args, nil
}

// liesWithin follows links too. A file that is not there is left for the reader to report.
func liesWithin(folder, path string) bool {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(path)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// argumentValue reads JSON for a json port, and text for any other.
func argumentValue(port organism.Type, text string) (value.Value, error) {
	file, isFile := strings.CutPrefix(text, "@")
	if strings.HasPrefix(file, "@") && isFile {
		text, isFile = file, false
	}
	var v value.Value
	var err error
	switch {
	case isFile && port == organism.JSON:
		v, err = readValue(file)
	case isFile:
		v, err = readText(file)
	case port == organism.JSON:
		if v, err = value.Parse([]byte(text)); err != nil {
			err = fmt.Errorf(`this port takes JSON: %w; text needs its quotes, as in '"hello"'`, err)
		}
	default:
		v = value.Text(text)
	}
	if err != nil {
		return v, err
	}
	return v, v.Check()
}

// readValue reads one value: YAML from a file that is named so, and otherwise
// JSON. Almost any text is valid YAML, so guessing would mangle a CSV file.
func readValue(path string) (value.Value, error) {
	var v value.Value
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		doc, err := document.Read(path)
		if err != nil {
			return v, err
		}
		v = doc.Root().Value
	} else {
		text, err := readDecoded(path)
		if err != nil {
			return v, err
		}
		if v, err = document.ParseJSON(path, text, 0); err != nil {
			return v, err
		}
	}
	if err := v.Check(); err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

func readText(path string) (value.Value, error) {
	data, err := readDecoded(path)
	if err != nil {
		return value.Value{}, err
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) {
			return value.Value{}, fmt.Errorf("%s:%d: broken Unicode: the line is not UTF-8; save the file as UTF-8", path, number)
		}
	}
	return value.Text(text), nil
}
