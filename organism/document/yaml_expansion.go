package document

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Aliases may copy aliasAllowance bytes, and aliasFactor more for each byte of
// the source, up to [MaxSize].
const (
	aliasAllowance = 4 << 20
	aliasFactor    = 32
)

// checkExpansion refuses a tree that would be endless, too large or too deep
// with its aliases written out. It takes time in proportion to the source, and
// what passes can be walked without further care.
func checkExpansion(name string, root *yaml.Node, sourceSize int) error {
	e := expansion{
		file:     name,
		ceiling:  min(aliasAllowance+aliasFactor*sourceSize, MaxSize),
		anchored: make(map[*yaml.Node]extent),
	}
	_, err := e.measure(root, 0)
	return err
}

type expansion struct {
	file            string
	copied, ceiling int                   // in bytes
	anchored        map[*yaml.Node]extent // of the anchors that have ended
}

// An extent is roughly the bytes, and the levels, that a node takes as JSON.
type extent struct{ size, levels int }

func (e *expansion) measure(n *yaml.Node, depth int) (extent, error) {
	if n.Kind == yaml.AliasNode {
		return e.measureAlias(n, depth)
	}
	whole := extent{size: len(n.Value) + len(`"":,`)}
	if n.Kind != yaml.ScalarNode {
		if whole.levels = 1; tooDeep(depth + 1) {
			return whole, e.refuse(n, value.ErrTooDeep.Error())
		}
	}
	for _, child := range n.Content {
		part, err := e.measure(child, depth+1)
		if err != nil {
			return whole, err
		}
		whole = extent{whole.size + part.size, max(whole.levels, part.levels+1)}
	}
	if n.Anchor != "" {
		e.anchored[n] = whole
	}
	return whole, nil
}

func (e *expansion) measureAlias(n *yaml.Node, depth int) (extent, error) {
	whole, ended := e.anchored[n.Alias]
	switch e.copied += whole.size; {
	case !ended:
		return whole, e.refuse(n, fmt.Sprintf("the alias *%s is inside its own anchor", n.Value))
	case tooDeep(depth + whole.levels):
		return whole, e.refuse(n, value.ErrTooDeep.Error())
	case e.copied > e.ceiling:
		ceiling := humanize.IBytesN(uint64(e.ceiling), 1)
		return whole, e.refuse(n, "aliases expand past the ceiling of "+ceiling+" for a file of this size")
	}
	return whole, nil
}

func (e *expansion) refuse(n *yaml.Node, message string) error {
	return Problems{yamlPosition(n).problem(e.file, message)}
}

func tooDeep(levels int) bool { return levels > value.MaxDepth+wrapping }
