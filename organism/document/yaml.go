package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"
	"weak"

	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// yamlDocument leaves the syntax to the library and decides the meaning here,
// because the library reads scalars partly as YAML 1.1 does.
func yamlDocument(name string, text []byte) (*Document, error) {
	if err := checkCharacters(name, text); err != nil {
		return nil, err
	}
	root, json, err := translateYAML(name, text)
	if err != nil {
		return nil, err
	}
	// The library's tree is twenty times the size of the text, and is seldom
	// needed again. So the collector may have it, and then it is built anew.
	source, tree := yamlSpot(root), weak.Make(root)
	if source.unfold != nil {
		source.unfold = func() []spot {
			root := tree.Value()
			if root == nil {
				root, _, _ = translateYAML(name, text) // which it has done once
			}
			return yamlParts(root)
		}
	}
	v, err := value.ParseWrapped(json, wrapping)
	if err != nil {
		return nil, Problems{{File: name, Message: err.Error()}}
	}
	return &Document{Name: name, value: v, source: &source}, nil
}

// translateYAML returns a file's tree, with its merge keys expanded, and the same as JSON.
func translateYAML(name string, text []byte) (root *yaml.Node, json []byte, err error) {
	if root, err = loadYAML(name, text); err != nil {
		return nil, nil, err
	}
	if err := checkExpansion(name, root, len(text)); err != nil {
		return nil, nil, err
	}
	t := translator{file: name, json: make([]byte, 0, len(text))}
	t.write(root)
	return root, t.json, t.problems.Err()
}

// checkCharacters refuses what the library would refuse without a line number,
// and the three characters that it would take for line breaks as YAML 1.1 did.
func checkCharacters(name string, text []byte) error {
	for i, size := 0, 0; i < len(text); i += size {
		var r rune
		switch r, size = utf8.DecodeRune(text[i:]); {
		case ' ' <= r && r <= '~', r == '\n', r == '\r', r == '\t':
		case r == utf8.RuneError && size == 1, r == 0:
			message := fmt.Sprintf("broken Unicode: the byte 0x%02X is not UTF-8 text", text[i])
			return Problems{positionAt(text, i).problem(name, message).WithHint(saveAsUTF8)}
		case r < ' ', r == '\u0085', r == '\u2028', r == '\u2029', r == '\uFFFE', r == '\uFFFF':
			p := positionAt(text, i).problem(name, fmt.Sprintf("the raw character %U is not allowed", r))
			return Problems{p.WithHint(fmt.Sprintf(`remove it, or write it as \u%04x in double quotes`, r))}
		}
	}
	return nil
}

// versionDirective matches a file's opening up to the last digit of "%YAML 1.2".
var versionDirective = regexp.MustCompile(`\A(?:[ \t\r]*(?:#.*|%TAG.*)?\n)*%YAML[ \t]+1\.2\b`)

// asVersion11 relabels a file that declares YAML 1.2. The library parses that
// version's syntax, yet accepts only the label 1.1.
func asVersion11(text []byte) []byte {
	if opening := versionDirective.Find(text); opening != nil {
		text = bytes.Clone(text)
		text[len(opening)-1] = '1'
	}
	return text
}

// loadYAML returns the one document in text that is not empty.
func loadYAML(name string, text []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(asVersion11(text)))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, emptyFile(name)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, Problems{yamlSyntaxProblem(name, text, err)}
		case isBlank(doc.Content[0]):
		case root != nil:
			return nil, Problems{yamlPosition(&doc).problem(name, "a second document starts here").WithHint("keep one to a file")}
		default:
			root = doc.Content[0]
		}
	}
}

func isBlank(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 && n.Value == "" }

func yamlPosition(n *yaml.Node) position { return position{n.Line, n.Column} }

// yamlSpot returns the spot of a node whose merge keys have been expanded. An
// alias is placed where it stands, and its parts where they were written.
func yamlSpot(n *yaml.Node) spot {
	at := yamlPosition(n)
	n = target(n)
	s := spot{origin: origin{key: at, value: at, literal: n.Value}}
	if n.Kind != yaml.ScalarNode {
		s.unfold = func() []spot { return yamlParts(n) }
	}
	return s
}

func yamlParts(n *yaml.Node) []spot {
	var parts []spot
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			parts = append(parts, yamlSpot(item))
		}
		return parts
	}
	for key, member := range pairs(n) {
		part := yamlSpot(member)
		part.name, part.key = target(key).Value, yamlPosition(key)
		parts = append(parts, part)
	}
	return parts
}
