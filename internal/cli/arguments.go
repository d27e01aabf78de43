package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// arguments are the flags that give a run its input.
type arguments struct {
	file  string
	pairs []string
}

func (f *arguments) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "args", "", "a `file` of arguments by input cell and port; - for standard input")
	cmd.Flags().StringArrayVar(&f.pairs, "arg", nil, "one argument, as `NAME=VALUE` or NAME=@FILE (repeatable)")
}

// defaultTo uses NAME.args.json beside the manifest, if no arguments were given.
func (f *arguments) defaultTo(manifest string) {
	name, _ := organism.IsManifestName(manifest)
	if _, err := os.Stat(name + ".args.json"); err == nil && f.file == "" && len(f.pairs) == 0 {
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
func (f *arguments) read(o *organism.Organism) (value.Value, error) {
	args, err := readWith(f.file, func(doc *document.Document) (value.Value, error) {
		return doc.Root().Value, o.CheckArgs(doc.Root())
	})
	if err != nil {
		return args, err
	}
	given := map[organism.End]bool{}
	for _, pair := range f.pairs {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return args, fmt.Errorf("--arg %s: write it as NAME=VALUE", flat(pair))
		}
		end, err := o.Argument(name)
		if err != nil {
			return args, fmt.Errorf("--arg: %w", err)
		}
		if given[end] {
			return args, fmt.Errorf("--arg %s is given twice", name)
		}
		v, err := argumentValue(o.Port(end).Type, text)
		if err != nil {
			return args, fmt.Errorf("--arg %s: %w", name, err)
		}
		given[end], args = true, o.SetArgument(args, end, v)
	}
	return args, o.RequireArgs(args)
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
