package schema_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/casetest"
	"github.com/morphogen-go/morphogen/organism/internal/schema"
	"github.com/morphogen-go/morphogen/organism/value"
)

// repeats is how often a case runs, since the library's order varies each time.
const repeats = 10

func parse(tb testing.TB, name string, text []byte) document.Node {
	tb.Helper()
	doc, err := document.Parse(name, text)
	if err != nil {
		tb.Fatal(err)
	}
	return doc.Root()
}

func compile(tb testing.TB, v value.Value) *schema.Schema {
	tb.Helper()
	s, err := schema.Compile(v)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// verdict validates v several times at once, and demands one answer.
func verdict(t *testing.T, s *schema.Schema, v value.Value) string {
	first := s.Validate(v)
	var wg sync.WaitGroup
	for range repeats {
		wg.Go(func() {
			if again := s.Validate(v); fmt.Sprint(again) != fmt.Sprint(first) {
				t.Errorf("got %v, then %v", first, again)
			}
		})
	}
	wg.Wait()
	if first == nil {
		return "ok"
	}
	return first.Error()
}

func TestNormalize(t *testing.T) {
	casetest.Run(t, "testdata/normalize.txtar", func(t *testing.T, name string, input []byte) string {
		var c document.Checker
		normal := schema.Normalize(parse(t, name, input), &c)
		if err := c.Problems.Err(); err != nil {
			return err.Error()
		}
		if again := schema.Normalize(document.FromValue(name, normal).Root(), &c); !again.Equal(normal) || len(c.Problems) > 0 {
			t.Errorf("normalized again: got %s and %v", again, c.Problems)
		}
		return normal.String()
	})
}

func TestCompile(t *testing.T) {
	casetest.Run(t, "testdata/compile.txtar", func(t *testing.T, name string, input []byte) string {
		_, err := schema.Compile(parse(t, name, input).Value)
		refusal, ok := errors.AsType[*schema.CompileError](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		return refusal.Error()
	})
}

func TestValidate(t *testing.T) {
	casetest.Run(t, "testdata/validate.txtar", func(t *testing.T, name string, input []byte) string {
		test := parse(t, name, input).Value
		s := compile(t, test.Get("schema"))
		var verdicts []string
		for v := range test.Get("values").Items() {
			verdicts = append(verdicts, verdict(t, s, v))
		}
		if pointed, ok := schema.WithPointers(test.Get("schema")); ok {
			same := compile(t, pointed)
			for v := range test.Get("values").Items() {
				if err := same.Validate(v); (err == nil) != (s.Validate(v) == nil) {
					t.Errorf("rewritten as %s, it says of %s: %v", pointed, v, err)
				}
			}
		}
		return strings.Join(verdicts, "\n")
	})
}

// chainOf returns a schema of n definitions, each of which is link with NEXT
// replaced by a reference to the next.
func chainOf(n int, link string) value.Value {
	var defs strings.Builder
	for i := range n {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		fmt.Fprintf(&defs, `"d%d":%s,`, i, strings.ReplaceAll(link, "NEXT", next))
	}
	return value.MustParse(fmt.Sprintf(`{"$ref":"#/$defs/d0","$defs":{%s"d%d":true}}`, &defs, n))
}

func TestCeilings(t *testing.T) {
	for want, v := range map[string]value.Value{
		"multiply past the ceiling":   chainOf(30, `{"allOf":[NEXT,NEXT]}`),
		"nest past the ceiling":       chainOf(100, `NEXT`),
		"ceiling of 10000 subschemas": chainOf(5000, `{"items":NEXT}`),
	} {
		if _, err := schema.Compile(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func nested(levels int) value.Value {
	return value.MustParse(strings.Repeat("[", levels) + strings.Repeat("]", levels))
}

func TestWorkIsBounded(t *testing.T) {
	doubling := compile(t, value.MustParse(`{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}],"unevaluatedItems":false}`))
	if got := verdict(t, doubling, nested(value.MaxDepth)); !strings.Contains(got, "too much work") {
		t.Errorf("a deep value: got %s", got)
	}
	if got := verdict(t, doubling, nested(10)); got != "ok" {
		t.Errorf("a shallow value afterwards: got %s", got)
	}
	linear := compile(t, value.MustParse(`{"anyOf":[{"type":"null"},{"items":{"$ref":"#"}}]}`))
	if got := verdict(t, linear, nested(value.MaxDepth)); got != "ok" {
		t.Errorf("plain recursion: got %s", got)
	}
}

// Each alternative leads to the same parts, which must not be judged anew each time.
func TestDeepValuesOfRecursiveSchemas(t *testing.T) {
	const levels = 20
	operation := func(name string) string {
		return `{"type":"object","properties":{"op":{"const":"` + name + `"},"of":{"$ref":"#"}}}`
	}
	union := `"oneOf":[{"type":"number"},` + operation("neg") + "," + operation("abs") + "," + operation("log") + "]"
	around := func(leaf string) value.Value {
		return value.MustParse(strings.Repeat(`{"op":"abs","of":`, levels) + leaf + strings.Repeat("}", levels))
	}
	for _, text := range []string{
		`{` + union + `}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#",` + union + `}`,
		`{"type":["object","number"],"allOf":[{"properties":{"of":{"$ref":"#"}}},{"properties":{"of":{"$ref":"#"}}}]}`,
	} {
		s := compile(t, value.MustParse(text))
		if got := verdict(t, s, around("1")); got != "ok" {
			t.Errorf("%s: got %s", text, got)
		}
		if got := verdict(t, s, around("null")); !strings.HasPrefix(got, "at "+strings.Repeat("of.", levels-1)+"of: ") {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func FuzzSchema(f *testing.F) {
	casetest.Seed(f, "testdata/validate.txtar")
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := document.Parse("fuzz.yaml", data)
		if err != nil {
			return
		}
		normal := schema.Normalize(doc.Root().Get("schema"), new(document.Checker))
		s, err := schema.Compile(normal)
		if _, again := schema.Compile(normal); fmt.Sprint(again) != fmt.Sprint(err) {
			t.Fatalf("got %v, then %v", err, again)
		}
		if err != nil {
			return
		}
		for v := range doc.Root().Value.Get("values").Items() {
			if got := verdict(t, s, v); got != "ok" && !strings.HasPrefix(got, "at ") {
				t.Errorf("the words are not ours: %s", got)
			}
		}
	})
}

const smallSchema = `{"type":"object","required":["summary","score"],"additionalProperties":false,"properties":{
	"summary":{"type":"string"},"score":{"type":"integer","maximum":5},"tags":{"type":"array","items":{"enum":["a","b"]}}}}`

func BenchmarkCompile(b *testing.B) {
	for name, v := range map[string]value.Value{
		"small":   value.MustParse(smallSchema),
		"largest": chainOf(4999, `{"items":NEXT}`),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compile(b, v)
			}
		})
	}
}

func BenchmarkValidate(b *testing.B) {
	listOf := func(n int, item func(int) value.Value) value.Value {
		items := make([]value.Value, n)
		for i := range items {
			items[i] = item(i)
		}
		return value.List(items...)
	}
	// These differ only in their signs, so the library's hash would be one for all.
	signs := listOf(100_000, func(i int) value.Value {
		return listOf(17, func(bit int) value.Value { return value.Int(i>>bit&1*2 - 1) })
	})
	numbers := listOf(100_000, value.Int)

	for _, test := range []struct {
		name, schema string
		v            value.Value
	}{
		{"small", smallSchema, value.MustParse(`{"summary":"fine","score":3,"tags":["a"]}`)},
		{"unique numbers", `{"uniqueItems":true}`, numbers},
		{"unique signs", `{"uniqueItems":true}`, signs},
		{"long enum", `{"items":{"enum":` + numbers.String() + `}}`, numbers},
		{"all wrong", `{"items":{"type":"string"}}`, numbers},
		{"out of steps", `{"minItems":2,"unevaluatedItems":false,"anyOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`, nested(value.MaxDepth)},
	} {
		s := compile(b, value.MustParse(test.schema))
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				_ = s.Validate(test.v)
			}
		})
	}
}
