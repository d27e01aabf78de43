package document_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/casetest"
)

// parsed returns the canonical value of a file, or its problems.
func parsed(name string, data []byte) string {
	doc, err := document.Parse(name, data)
	if err != nil {
		return err.Error()
	}
	return doc.Root().Value.String()
}

func mustParse(tb testing.TB, name, text string) document.Node {
	tb.Helper()
	doc, err := document.Parse(name, []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return doc.Root()
}

func withCRLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

func TestParse(t *testing.T) {
	for _, path := range []string{"testdata/json.txtar", "testdata/yaml.txtar"} {
		casetest.Run(t, path, func(t *testing.T, name string, input []byte) string {
			got := parsed(name, input)
			if crlf := parsed(name, withCRLF(input)); crlf != got {
				t.Errorf("with CRLF: %s", crlf)
			}
			return got
		})
	}
}

func TestBytes(t *testing.T) {
	for _, test := range []struct{ name, data, want string }{
		{"mark.json", "\uFEFF[1]", `[1]`},
		{"mark.yaml", "\uFEFFa: \uFFFD", "{\"a\":\"\uFFFD\"}"},
		{"little-endian", "\xFF\xFE[\x00\"\x00\x3D\xD8\x00\xDE\xFD\xFF\"\x00]\x00", "[\"😀\uFFFD\"]"},
		{"big-endian", "\xFE\xFF\x00a\x00:\x00 \xFF\xFD", "{\"a\":\"\uFFFD\"}"},
		{"lone-surrogate", "\xFF\xFEa\x00\x3D\xD8b\x00", "lone-surrogate: broken Unicode"},
		{"reversed-pair", "\xFE\xFF\xDE\x00\xD8\x3D", "reversed-pair: broken Unicode"},
		{"odd-length", "\xFF\xFEa\x00b", "odd-length: broken Unicode"},
		{"raw.json", "[\n\"é\xFF\"]", "raw.json:2:3: broken Unicode"},
		{"marked-raw.json", "\uFEFF{\"\xFF\":1}", "marked-raw.json:1:3: broken Unicode"},
		{"raw.yaml", "a: 1\né\xFF: 2", "raw.yaml:2:2: broken Unicode"},
		{"marked-raw.yaml", "\uFEFFa: \xFF", "marked-raw.yaml:1:4: broken Unicode"},
		{"escape.yaml", "a: \x1B[2J", "escape.yaml:1:4: the raw character U+001B"},
		{"separator.yaml", "a: x\u2028b: y", "separator.yaml:1:5: the raw character U+2028"},
	} {
		if got := parsed(test.name, []byte(test.data)); !strings.HasPrefix(got, test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestDepthCeiling(t *testing.T) {
	nested := func(levels int, core string) string {
		return strings.Repeat("[", levels) + core + strings.Repeat("]", levels)
	}
	mustParse(t, "deepest.json", nested(216, ""))
	mustParse(t, "deepest.yaml", nested(216, ""))
	for name, text := range map[string]string{
		"deep.json":    nested(217, ""),
		"deep.yaml":    nested(217, ""),
		"endless.yaml": nested(1e6, ""),
		"block.yaml":   strings.Repeat("- ", 1e6),
		"aliased.yaml": "- &a " + nested(200, "") + "\n- " + nested(200, "*a"),
	} {
		if got := parsed(name, []byte(text)); !strings.Contains(got, "ceiling of 200 levels") {
			t.Errorf("%s: got %.200s", name, got)
		}
	}
}

func FuzzJSON(f *testing.F) { fuzzParse(f, "fuzz.json") }

func FuzzYAML(f *testing.F) { fuzzParse(f, "fuzz.yaml") }

// fuzzParse checks that a refusal is fit for a terminal, and that the source
// accounts for every part of what is accepted.
func fuzzParse(f *testing.F, name string) {
	casetest.Seed(f, "testdata/json.txtar", "testdata/yaml.txtar", "testdata/checker.txtar")
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := document.Parse(name, data)
		if err == nil {
			checkPlaces(t, doc.Root())
			return
		}
		problems, ok := errors.AsType[document.Problems](err)
		if !ok {
			t.Fatalf("got a %T: %v", err, err)
		}
		for _, p := range problems {
			if strings.ContainsFunc(p.Message+p.Hint, func(r rune) bool { return !strconv.IsPrint(r) }) {
				t.Errorf("unprintable: %q", p)
			}
			if p.Line == 0 && !strings.Contains(p.Message, "UTF-16") {
				t.Errorf("no position: %v", p)
			}
		}
	})
}

func checkPlaces(t *testing.T, n document.Node) {
	if p := n.Problem("here"); p.Line < 1 || p.Column < 1 {
		t.Errorf("no position: %v", p)
	}
	var keys []string
	for key, member := range n.Members() {
		keys = append(keys, key)
		checkPlaces(t, member)
	}
	slices.Sort(keys)
	if written := slices.Sorted(slices.Values(n.WrittenKeys())); !slices.Equal(written, keys) {
		t.Errorf("written keys %q, parsed keys %q", written, keys)
	}
	for _, item := range n.Items() {
		checkPlaces(t, item)
	}
}

// manifestOf returns a manifest of n cells, as JSON on one line or as block YAML.
func manifestOf(name string, n int) string {
	var text strings.Builder
	if strings.HasSuffix(name, ".yaml") {
		for i := range n {
			fmt.Fprintf(&text, "  - kind: fn\n    id: c%d\n    retries: 3\n", i)
		}
		return "cells:\n" + text.String()
	}
	for i := range n {
		fmt.Fprintf(&text, `,{"kind":"fn","id":"c%d","retries":3}`, i)
	}
	return `{"cells":[` + text.String()[1:] + `]}`
}

func BenchmarkParse(b *testing.B) {
	for _, name := range []string{"cells.json", "cells.yaml"} {
		text := manifestOf(name, 100_000)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				mustParse(b, name, text)
			}
		})
	}
}
