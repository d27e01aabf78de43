package morphogen_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Each cell of these workloads takes {n, text} and adds 1 to n. Every run goes
// through the public API with new arguments, and ends with its receipt's bytes
// and digest. They are for profiling; the module in bench measures against peers.

func step(in morphogen.Inputs) (value.Value, error) {
	state := in.Get("state")
	n, _ := state.Get("n").Int()
	return state.With("n", value.Int(n+1)), nil
}

var benchFns = []organism.Callable{
	morphogen.Fn{Name: "step", Inputs: []morphogen.Port{{Name: "state", Type: organism.JSON}}, Run: step},
	morphogen.Fn{Name: "branch", Inputs: []morphogen.Port{{Name: "label", Type: organism.Text}, {Name: "state", Type: organism.JSON}}, Run: step},
	morphogen.Fn{
		Name: "total", Inputs: []morphogen.Port{{Name: "states", Type: organism.JSON, Many: true}},
		Run: func(in morphogen.Inputs) (value.Value, error) {
			var total int64
			for state := range in.Get("states").Items() {
				n, _ := state.Get("n").Int()
				total += n
			}
			return value.Object().With("n", value.Int(total)), nil
		},
	},
	morphogen.Tool{
		Name: "remote", Inputs: []morphogen.Port{{Name: "state", Type: organism.JSON}},
		Outputs: []morphogen.Port{{Name: "value", Type: organism.JSON}},
	},
}

func workload(cells []string, last string) []byte {
	return fmt.Appendf(nil, `{"budgets":{"maxSteps":1000000,"maxWork":1000000000},
		"interface":{"inputs":{"state":"in.state"},"outputs":{"state":%q}},
		"cells":[{"id":"in","kind":"input","outputs":{"state":"json"}},%s]}`, last, strings.Join(cells, ","))
}

// chain strings together n cells. kind returns the i-th one's own keys.
func chain(n int, port string, kind func(i int) string) []byte {
	cells, last := make([]string, n), "in.state"
	for i := range cells {
		cells[i] = fmt.Sprintf(`{"id":"c%d",%s,"with":{"state":%q}}`, i, kind(i), last)
		last = fmt.Sprintf("c%d.%s", i, port)
	}
	return workload(cells, last)
}

func fnChain(n int) []byte {
	return chain(n, "value", func(int) string { return `"kind":"fn","fn":"step"` })
}

func exprChain(n int) []byte {
	return chain(n, "out", func(i int) string {
		return fmt.Sprintf(`"kind":"expr","expr":"{'n': state.n + %d - %d, 'text': state.text}"`, i+1, i)
	})
}

func fan(n int) []byte {
	cells, ends := make([]string, n), make([]string, n)
	for i := range cells {
		cells[i] = fmt.Sprintf(`{"id":"c%d","kind":"fn","fn":"step","with":{"state":"in.state"}}`, i)
		ends[i] = fmt.Sprintf(`"c%d.value"`, i)
	}
	join := `{"id":"join","kind":"fn","fn":"total","with":{"states":[` + strings.Join(ends, ",") + `]}}`
	return workload(append(cells, join), "join.value")
}

func mustParse(tb testing.TB, manifest []byte) *organism.Organism {
	tb.Helper()
	o, err := morphogen.Parse(manifest, benchFns...)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

var payload = value.Text(strings.Repeat("x", 64))

func runFrom(tb testing.TB, o *organism.Organism, n int, host morphogen.Host) (*receipt.Receipt, int) {
	state := value.Object(value.Member{Name: "n", Value: value.Int(n)}, value.Member{Name: "text", Value: payload})
	r, err := morphogen.Run(context.Background(), o, value.Object(value.Member{Name: "state", Value: state}), host)
	if err != nil || r.Outcome != receipt.Complete {
		tb.Fatal(err, r.Failure)
	}
	result, _ := r.Outputs.Get("state").Get("n").Int()
	return r, int(result)
}

func reportPerCell(b *testing.B, cells int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*cells), "ns/cell")
}

func benchmarkRuns(b *testing.B, manifest []byte, cells int, want func(n int) int) {
	o := mustParse(b, manifest)
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		if _, got := runFrom(b, o, n, morphogen.Host{}); got != want(n) {
			b.Fatalf("got %d, want %d", got, want(n))
		}
	}
	reportPerCell(b, cells)
}

func BenchmarkChain(b *testing.B) {
	for _, size := range []int{10, 100, 1_000, 99_999} {
		b.Run(fmt.Sprint("fn/", size), func(b *testing.B) {
			benchmarkRuns(b, fnChain(size), size, func(n int) int { return n + size })
		})
	}
	b.Run("expr/1000", func(b *testing.B) {
		benchmarkRuns(b, exprChain(1000), 1000, func(n int) int { return n + 1000 })
	})
}

func BenchmarkFan(b *testing.B) {
	benchmarkRuns(b, fan(1000), 1000, func(n int) int { return 1000 * (n + 1) })
}

func triage(tb testing.TB) (*organism.Organism, morphogen.Host) {
	o := mustParse(tb, workload([]string{
		`{"id":"route","kind":"classifier","prompt":"Classify the ticket.","with":{"ticket":"in.state"},
		  "output":{"kind":"choice","labels":["bug","feature","question"]}}`,
		`{"id":"bug","kind":"fn","fn":"branch","with":{"label":{"from":"route.out","guard":{"equals":"bug"}},"state":"in.state"}}`,
		`{"id":"feature","kind":"fn","fn":"branch","with":{"label":{"from":"route.out","guard":{"equals":"feature"}},"state":"in.state"}}`,
		`{"id":"question","kind":"fn","fn":"branch","with":{"label":{"from":"route.out","guard":{"equals":"question"}},"state":"in.state"}}`,
		`{"id":"result","kind":"fn","fn":"coalesce.v1","with":{"a":"bug.value","b":"feature.value","c":"question.value"}}`,
	}, "result.value"))
	labels, asked := []value.Value{value.Text("bug"), value.Text("feature"), value.Text("question")}, 0
	return o, morphogen.Host{Model: func(context.Context, *morphogen.Request) (morphogen.Answer, error) {
		asked++
		return morphogen.Answer{Output: labels[asked%3]}, nil
	}}
}

func BenchmarkTriage(b *testing.B) {
	o, host := triage(b)
	b.ReportAllocs()
	for n := 0; b.Loop(); n++ {
		runFrom(b, o, n, host)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range []struct {
		name     string
		manifest func(int) []byte
		size     int
	}{{"fn", fnChain, 1000}, {"fn", fnChain, 99_999}, {"expr", exprChain, 1000}} {
		b.Run(fmt.Sprint(c.name, "/", c.size), func(b *testing.B) {
			manifest := c.manifest(c.size)
			b.ReportAllocs()
			for b.Loop() {
				mustParse(b, manifest)
			}
			reportPerCell(b, c.size)
		})
	}
}

// toolReceipt returns the receipt of a chain of tool calls.
func toolReceipt(tb testing.TB, effects int) *receipt.Receipt {
	o := mustParse(tb, chain(effects, "value", func(int) string { return `"kind":"tool","tool":"remote"` }))
	r, _ := runFrom(tb, o, 0, morphogen.Host{Tools: map[string]morphogen.Executor{
		"remote": func(_ context.Context, r *morphogen.Request) (morphogen.Answer, error) {
			state := r.Data.Get("state")
			n, _ := state.Get("n").Int()
			return morphogen.Answer{Output: value.Object().With("value", state.With("n", value.Int(n+1)))}, nil
		},
	}})
	return r
}

func mustVerify(tb testing.TB, r *receipt.Receipt) {
	if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
		tb.Fatal(err, result.Divergence)
	}
}

func BenchmarkVerify(b *testing.B) {
	const effects = 200
	r := toolReceipt(b, effects)
	b.ReportAllocs()
	for b.Loop() {
		mustVerify(b, r)
	}
	reportPerCell(b, effects)
	b.ReportMetric(float64(len(r.Bytes()))/effects, "receipt-B/cell")
}
