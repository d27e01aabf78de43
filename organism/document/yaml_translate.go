package document

import (
	"fmt"
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A translator writes a YAML tree as JSON text, which is only of use if it
// found no problems.
type translator struct {
	file     string
	json     []byte
	problems Problems
	refused  map[*yaml.Node]bool // so that aliases do not repeat a problem
}

func (t *translator) refuse(n *yaml.Node, message, hint string) {
	if t.refused == nil {
		t.refused = make(map[*yaml.Node]bool)
	}
	if !t.refused[n] {
		t.refused[n] = true
		t.problems = append(t.problems, yamlPosition(n).problem(t.file, message).WithHint(hint))
	}
}

func (t *translator) write(n *yaml.Node) {
	switch n = target(n); n.Kind {
	case yaml.SequenceNode:
		t.writeList(n)
	case yaml.MappingNode:
		t.writeObject(n)
	default:
		t.writeScalar(n)
	}
}

func (t *translator) writeList(n *yaml.Node) {
	t.allowTags(n, "!!seq")
	t.json = append(t.json, '[')
	for i, item := range n.Content {
		if i > 0 {
			t.json = append(t.json, ',')
		}
		t.write(item)
	}
	t.json = append(t.json, ']')
}

func (t *translator) writeObject(n *yaml.Node) {
	t.settleKeys(n)
	t.json = append(t.json, '{')
	start := len(t.json)
	for key, member := range pairs(n) {
		if len(t.json) > start {
			t.json = append(t.json, ',')
		}
		t.json = append(value.AppendText(t.json, target(key).Value), ':')
		t.write(member)
	}
	t.json = append(t.json, '}')
}

// settleKeys checks the keys of a mapping, and replaces its merge key with the
// members that it brings. The mapping's own keys win, then earlier sources.
func (t *translator) settleKeys(n *yaml.Node) {
	t.allowTags(n, "!!map")
	taken := make(map[string]bool)
	merge := -1
	for i := 0; i < len(n.Content); i += 2 {
		switch key := target(n.Content[i]); {
		case key.Kind != yaml.ScalarNode:
			t.refuse(n.Content[i], "a key must be text", "put text that starts with { or [ in quotes")
		case isMergeKey(key) && merge < 0:
			merge = i
		case isMergeKey(key):
			t.refuse(n.Content[i], `the key "<<" is repeated`, "merge several as a list: [*a, *b]")
		case isRestOfText(n, i):
			t.refuse(n.Content[i], quote(key.Value)+" reads as a key with no value", "inside { }, put text that holds a comma in quotes")
		case taken[key.Value]:
			t.refuse(n.Content[i], "the key "+quote(key.Value)+" is repeated", "keep one")
		default:
			t.allowTags(key, scalarTags...)
			taken[key.Value] = true
		}
	}
	if merge < 0 {
		return
	}
	var merged []*yaml.Node
	for _, source := range t.mergeSources(n.Content[merge+1]) {
		t.settleKeys(source)
		for key, member := range pairs(source) {
			if name := target(key).Value; !taken[name] {
				merged, taken[name] = append(merged, key, member), true
			}
		}
	}
	n.Content = slices.Replace(n.Content, merge, merge+2, merged...)
}

func (t *translator) mergeSources(n *yaml.Node) []*yaml.Node {
	written := []*yaml.Node{n}
	if list := target(n); list.Kind == yaml.SequenceNode {
		written = list.Content
	}
	var sources []*yaml.Node
	for _, source := range written {
		if target(source).Kind == yaml.MappingNode {
			sources = append(sources, target(source))
		} else {
			t.refuse(source, `"<<" can merge only an object or a list of objects`, "")
		}
	}
	return sources
}

func (t *translator) allowTags(n *yaml.Node, allowed ...string) {
	if isTagged(n) && !slices.Contains(allowed, n.Tag) {
		t.refuse(n, fmt.Sprintf("the tag %s is not allowed here", quote(n.Tag)), "remove it, or put text that starts with ! in quotes")
	}
}

// isRestOfText reports whether a mapping's key at i follows a comma in bare text, as in {a: Hello, world}.
func isRestOfText(n *yaml.Node, i int) bool {
	return n.Style&yaml.FlowStyle != 0 && i > 0 && isBlank(n.Content[i+1]) &&
		n.Content[i-1].Kind == yaml.ScalarNode && n.Content[i-1].Style == 0 && n.Content[i-1].Value != ""
}

func isTagged(n *yaml.Node) bool { return n.Style&yaml.TaggedStyle != 0 }

func isMergeKey(n *yaml.Node) bool { return n.Value == "<<" && n.Style == 0 }

// target returns the node that an alias stands for, and any other node itself.
func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// pairs yields the keys of a mapping with their values.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, member *yaml.Node) bool) {
		for pair := range slices.Chunk(n.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}
