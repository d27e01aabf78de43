package document_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/casetest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// checkManifest reads a small format the way a real reader would.
func checkManifest(root document.Node) error {
	var c document.Checker
	c.Object(root, "name", "cells")
	c.Require(root, "cells")
	c.Text(root.Get("name"))
	cells := root.Get("cells")
	c.List(cells)
	for _, cell := range cells.Items() {
		c.Object(cell, "id", "kind", "retries", "optional")
		c.Require(cell, "id", "kind")
		c.Text(cell.Get("id"))
		c.OneOf(cell.Get("kind"), "agent", "fn")
		c.Int(cell.Get("retries"), 0, 10)
		c.Bool(cell.Get("optional"))
	}
	return c.Problems.Err()
}

func TestChecker(t *testing.T) {
	casetest.Run(t, "testdata/checker.txtar", func(t *testing.T, name string, input []byte) string {
		got := fmt.Sprint(checkManifest(mustParse(t, name, string(input))))
		if crlf := fmt.Sprint(checkManifest(mustParse(t, name, string(withCRLF(input))))); crlf != got {
			t.Errorf("with CRLF: %s", crlf)
		}
		return got
	})
}

func TestCheckerReturnsFields(t *testing.T) {
	root := mustParse(t, "a.yaml", "{text: a, flag: true, count: 3}")
	var c document.Checker
	got := fmt.Sprintln(c.Text(root.Get("text")), c.OneOf(root.Get("text"), "a"), c.Bool(root.Get("flag")),
		c.Int(root.Get("count"), 3, 3), c.Int(root.Get("gone"), 1, 3), c.Object(root), c.List(root.Get("gone").Get("too")))
	if want := "a a true 3 0 true false\n"; got != want || c.Problems.Err() != nil {
		t.Errorf("got %q and %v, want %q", got, c.Problems, want)
	}
}

func TestCheckerGivesItsCode(t *testing.T) {
	c := document.Checker{Code: "shape"}
	c.Add(document.Problem{})
	c.Add(document.Problem{Code: "own"})
	if want := (document.Problems{{Code: "shape"}, {Code: "own"}}); !slices.Equal(c.Problems, want) {
		t.Errorf("got %#v", c.Problems)
	}
}

func TestPlaces(t *testing.T) {
	root := mustParse(t, "a.yaml", "a:\n  b: 1")
	wantError(t, root.Get("a").Get("b").Problem("x"), "a.yaml:2:6: a.b: x")
	wantError(t, root.Get("a").Get("b").KeyProblem("x"), "a.yaml:2:3: a.b: x")
	wantError(t, root.Get("a").Get("gone").Get("too").Problem("x"), "a.yaml:2:3: a.gone: x")
	wantError(t, document.FromValue("v", root.Value).Root().Get("a").Problem("x").WithHint("y"), "v: a: x; y")
	changed := root.Get("a")
	changed.Value = changed.Value.With("c", value.Null())
	wantError(t, changed.Get("c").Problem("x"), "a.yaml:2:3: a: x")
	wantError(t, document.Node{}.Get("a").Problem("x\x1B"), `x\x1b`)
}

func TestPlacesOutliveYAMLsTree(t *testing.T) {
	root := mustParse(t, "a.yaml", "base: &base {z: 1}\nuses:\n  <<: *base\n  a: [1, 2]")
	runtime.GC()
	wantError(t, root.Get("uses").Get("z").Problem("x"), "a.yaml:1:17: uses.z: x")
	if got := root.Get("uses").WrittenKeys(); !slices.Equal(got, []string{"z", "a"}) {
		t.Errorf("got %q", got)
	}
}

func TestWrittenKeys(t *testing.T) {
	for _, n := range []document.Node{
		mustParse(t, "a.json", `{"c": {"x": 1}, "\u0061": [], "b": 1}`),
		mustParse(t, "a.yaml", "{c: 1, <<: {b: 2, a: 2}, b: 1}"),
	} {
		if got := n.WrittenKeys(); !slices.Equal(got, []string{"c", "a", "b"}) {
			t.Errorf("%s: got %q", n.Value, got)
		}
	}
	unwritten := document.FromValue("", value.MustParse(`{"b":1,"a":1}`)).Root()
	if got := unwritten.WrittenKeys(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("without a source: got %q", got)
	}
}

func TestWalkingDoesNotAllocate(t *testing.T) {
	const cells, overhead = 1000, 10
	root := mustParse(t, "cells.json", manifestOf("cells.json", cells))
	if got := testing.AllocsPerRun(5, func() { _ = checkManifest(root) }); got > overhead {
		t.Errorf("got %v allocations for %d cells", got, cells)
	}
}

func BenchmarkWalk(b *testing.B) {
	root := mustParse(b, "cells.json", manifestOf("cells.json", 100_000))
	for b.Loop() {
		if err := checkManifest(root); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkProblemInEveryCell(b *testing.B) {
	for _, cells := range []int{10_000, 100_000} {
		text := manifestOf("cells.json", cells)
		b.Run(fmt.Sprint(cells), func(b *testing.B) {
			for b.Loop() {
				for _, cell := range mustParse(b, "cells.json", text).Get("cells").Items() {
					_ = cell.Get("id").Problem("is wrong")
				}
			}
		})
	}
}
