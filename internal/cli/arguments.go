package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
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
	if isMissing(f.file) && (strings.HasPrefix(f.file, "{") || strings.Contains(f.file, "=")) {
		return value.Value{}, errors.New("--args takes the name of a file; give one argument with --arg NAME=VALUE")
	}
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
		end, err := argumentNamed(o, name)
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

// argumentNamed also takes a port's bare name, if no other input cell has such a port.
func argumentNamed(o *organism.Organism, name string) (organism.End, error) {
	end, err := o.Argument(name)
	if err == nil {
		return end, nil
	}
	ends := slices.DeleteFunc(slices.Clone(o.Arguments()), func(end organism.End) bool { return o.Port(end).Name != name })
	switch len(ends) {
	case 0:
		return end, err
	case 1:
		return ends[0], nil
	}
	names := make([]string, len(ends))
	for i, end := range ends {
		names[i] = o.ArgumentName(end)
	}
	return end, fmt.Errorf("several input cells have a port %q; write one of %s", name, some(names))
}
