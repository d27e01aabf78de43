package morphs

import (
	"errors"
	"iter"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// These stand in for the parts of the compiler that are still to come.

var errNoCompiler = errors.New("morphs cannot be compiled yet")

func compileFile(string, *morph.File) (*compile.Program, error)    { return nil, errNoCompiler }
func reachOf(*compile.Program) compile.Reach                       { return compile.Reach{} }
func find(*viewtree.Tree, string) (viewtree.Event, error)          { return viewtree.Event{}, errNoCompiler }
func trim(_ *compile.Program, _ string, v value.Value) value.Value { return v }
func allRows(*viewtree.Tree) iter.Seq[viewtree.Row]                { return func(func(viewtree.Row) bool) {} }
func slotOf(id string) string                                      { return id }
func hears(*compile.Program, viewtree.Event) bool                  { return false }
func allBlocks(*viewtree.Tree) iter.Seq[viewtree.Block]            { return func(func(viewtree.Block) bool) {} }
func reachLines(compile.Reach) []string                            { return nil }
