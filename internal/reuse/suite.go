package reuse

import (
	"cmp"
	"fmt"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Suite replays receipts against today's manifests, and keeps what they cover.
type Suite struct {
	Registry *organism.Registry // the fns, and any tools that replace those of a receipt
	Modules  []string           // folders of manifests that may be embedded by digest
	Budgets  value.Value        // that replace those of each manifest and receipt

	coverage map[string]*coverage // by manifest file
}

// A Case is the replay of one receipt. Its fields are set as far as that got.
type Case struct {
	Recording *Recording
	Manifest  string // the file
	// Replayed is today's receipt, if it needs no new answer.
	Replayed *receipt.Receipt

	// A case passes if it has neither of these.
	Change *receipt.Difference
	Err    error
}

// Replay tests one receipt file. It calls nothing, and writes nothing.
func (s *Suite) Replay(file string) Case {
	var c Case
	c.Err = s.replay(file, &c)
	return c
}

func (s *Suite) replay(file string, c *Case) error {
	r, err := receipt.Read(file)
	if err != nil {
		return err
	}
	if c.Recording, err = Open(r, s.Registry); err != nil {
		return err
	}
	if c.Manifest, err = manifestFor(file, r); err != nil {
		return err
	}
	o, err := s.load(c.Manifest, r)
	if err != nil {
		return err
	}
	c.Replayed, c.Change, err = c.Recording.replay(o, c.Recording.BudgetsWith(s.Budgets), s.cover(c.Manifest, o).observe)
	return err
}

// load compiles a manifest file against the tools and the layer that a receipt records.
func (s *Suite) load(file string, r *receipt.Receipt) (*organism.Organism, error) {
	var tools []organism.Callable
	for name, signature := range document.FromValue("", r.Host.Get("tools")).Root().Members() {
		if s.Registry.Tool(name) == nil {
			tools = append(tools, organism.ReadTool(name, signature, new(document.Checker)))
		}
	}
	registry, err := s.Registry.With(tools...)
	if err != nil {
		return nil, err
	}
	doc, err := document.Read(file)
	if err != nil {
		return nil, err
	}
	find := organism.FirstOf(organism.Among(r.Manifests), organism.InFolders(s.Modules, organism.Beside(file)))
	o, err := organism.Loader{Registry: registry, Find: find}.Load(doc)
	if err != nil {
		return nil, err
	}
	layer, err := organism.ReadLayer(r.Host.Get("layer"))
	return o.Under(layer), err
}

// Problem says why the case fails, or returns "".
func (c Case) Problem() string {
	switch {
	case c.Err != nil:
		return c.Err.Error()
	case c.Change == nil:
		return ""
	}
	was, is := Contrast(c.Change.A, c.Change.B)
	return fmt.Sprintf("%s: %s\n  - %s\n  + %s", cmp.Or(c.Change.Path, "(run)"), c.Change.Field, was, is)
}
