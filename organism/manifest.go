package organism

import (
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Contract is the version of the manifest format.
const Contract = "morphogen.organism.v1"

// Manifest is a sealed manifest: its normal form names each child by digest,
// so its own digest covers the whole tree.
type Manifest struct {
	Digest value.Digest
	Value  value.Value // the normal form

	source   value.Value // as it was written
	children []*Manifest
	refs     []string // of the stored values that its const cells name
	closure  func() value.Value
}

func seal(normal, source value.Value, children []*Manifest, refs []string) *Manifest {
	m := &Manifest{Digest: normal.Digest(), Value: normal, source: source, children: children, refs: refs}
	m.closure = sync.OnceValue(func() value.Value {
		var members []value.Member
		for _, each := range m.Tree() {
			members = append(members, member(each.Digest.String(), each.Value))
		}
		return value.Object(members...)
	})
	return m
}

// Title returns the name of a manifest in normal form, or else its key, or "".
func Title(manifest value.Value) string {
	if name, ok := manifest.Get("name").Text(); ok {
		return name
	}
	key, _ := manifest.Get("key").Text()
	return key
}

// Tree lists m and then every manifest below it, each once.
func (m *Manifest) Tree() []*Manifest {
	tree := []*Manifest{m}
	seen := map[*Manifest]bool{m: true}
	for i := 0; i < len(tree); i++ {
		for _, child := range tree[i].children {
			if !seen[child] {
				seen[child] = true
				tree = append(tree, child)
			}
		}
	}
	return tree
}

// ToolNames lists what the tree calls or allows as tools, fns among them, so
// that a host can start just the servers that it needs.
func (m *Manifest) ToolNames() []string {
	var names []string
	for _, each := range m.Tree() {
		for cell := range each.Value.Get("cells").Items() {
			for _, list := range []value.Value{value.List(cell.Get("tool")), cell.Get("tools"), cell.Get("allow").Get("tools")} {
				for name := range list.Items() {
					names = append(names, name.TextOrEmpty())
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Closure returns an object from digest to normal form, for all of the tree.
func (m *Manifest) Closure() value.Value { return m.closure() }

// Legacy returns the "sha256:" reference by which manifests of the original
// Morphogen embed this one, and the text that it stands for. A manifest that
// was not written for the original has none.
func (m *Manifest) Legacy() (ref string, source value.Value) {
	return legacyRef(m.source), m.source
}
