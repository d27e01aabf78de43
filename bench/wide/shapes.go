package main

import (
	"fmt"
	"strings"
)

// A shape is a kind of job that the engine was not tuned on.
type shape struct {
	name  string
	small int // the large size is ten times this
	files func(size int) files
}

// files are the texts of a job, by file name.
type files map[string]string

const (
	jsonManifest = "job.morphogen.json"
	yamlManifest = "job.morphogen.yaml"
	arguments    = "args.json"
	responses    = "responses.json"
)

var shapes = []shape{
	{"deep chain, cells", 9_999, func(n int) files { return job(oneText, chain(n, echo)) }},
	{"wide fan, cells", 9_999, fan},
	{"layers of 100, cells", 9_900, layers},
	{"YAML chain, cells", 9_999, yamlChain},
	{"distinct CEL and schema on each edge, cells", 1_000, func(n int) files { return job(`{"n":0}`, chain(n, guarded)) }},
	{"each, items", 10_000, func(n int) files { return job(numbers(n), each("map", child(double))) }},
	{"each of model calls, items", 1_000, modelItems},
	{"each of each of 100, items", 10_000, nestedEach},
	{"each of repeat of 100, rounds", 10_000, repeatInEach},
	{"value of rows through 20 cells, kB", 1_000, largeRows},
	{"value of text through 20 cells, kB", 1_000, func(kB int) files { return job(`"`+strings.Repeat("word ", kB*200)+`"`, chain(20, echo)) }},
}

const (
	oneText = `"text"`
	double  = `{"id":"last","kind":"expr","expr":"v * 2","with":{"v":"in.v"}}`
	budgets = `"budgets":{"maxSteps":10000000,"maxWork":100000000000,"maxAgentCalls":1000000},`
)

// manifest takes in.v, and gives the named port of the cell "last".
func manifest(header, port, cells string) string {
	return fmt.Sprintf(`{%s"interface":{"inputs":{"v":"in.v"},"outputs":{"out":"last.%s"}},
		"cells":[{"id":"in","kind":"input","outputs":{"v":"json"}},%s]}`, header, port, cells)
}

func child(cells string) string { return manifest("", "out", cells) }

// job adds a constant as the output, so that what is timed is the cells and not the printing.
func job(argument, cells string) files {
	return files{
		jsonManifest: manifest(budgets, "out", cells+`,{"id":"last","kind":"expr","expr":"1"}`),
		arguments:    `{"in":{"v":` + argument + `}}`,
	}
}

func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func numbers(n int) string { return "[" + list(n, func(i int) string { return fmt.Sprint(i) }) + "]" }

// A link returns the i-th cell of a chain, and the name of its output.
type link func(i int, from string) (cell, port string)

func chain(n int, next link) string {
	from := "in.v"
	return list(n, func(i int) string {
		cell, port := next(i, from)
		from = fmt.Sprintf("c%d.%s", i, port)
		return cell
	})
}

func echo(i int, from string) (cell, port string) {
	return fmt.Sprintf(`{"id":"c%d","kind":"fn","fn":"echo.v1","with":{"value":%q}}`, i, from), "value"
}

func guarded(i int, from string) (cell, port string) {
	schema := fmt.Sprintf(`{"type":"object","required":["n"],"properties":{"n":{"type":"integer","maximum":%d}}}`, i+1)
	return fmt.Sprintf(`{"id":"c%d","kind":"expr","expr":"{'n': v.n + 1}","output":{"type":"json","schema":%s},
		"with":{"v":{"from":%q,"when":"value.n == %d"}}}`, i, schema, from, i), "out"
}

func fan(n int) files {
	cells := list(n, func(i int) string {
		cell, _ := echo(i, "in.v")
		return cell
	})
	ends := list(n, func(i int) string { return fmt.Sprintf(`"c%d.value"`, i) })
	return job(oneText, cells+`,{"id":"join","kind":"expr","expr":"size(all)","with":{"all":[`+ends+`]}}`)
}

func layers(n int) files {
	const width = 100
	return job("1", list(n, func(i int) string {
		a, b := "in.v", "in.v"
		if above := i/width*width - width; above >= 0 {
			a, b = fmt.Sprintf("c%d.out", above+i%width), fmt.Sprintf("c%d.out", above+(i*7+1)%width)
		}
		return fmt.Sprintf(`{"id":"c%d","kind":"expr","expr":"(a + b) %% 1000","with":{"a":%q,"b":%q}}`, i, a, b)
	}))
}

func yamlChain(n int) files {
	var text strings.Builder
	text.WriteString("budgets: {maxSteps: 1000000, maxWork: 1000000000}\ncells:\n  - {id: in, kind: input, outputs: {v: json}}\n")
	for i, from := 0, "in.v"; i < n; i, from = i+1, fmt.Sprintf("c%d.value", i) {
		fmt.Fprintf(&text, "  - id: c%d\n    kind: fn\n    fn: echo.v1\n    with:\n      value: %s\n", i, from)
	}
	return files{yamlManifest: text.String(), arguments: `{"in":{"v":1}}`}
}

func each(id, child string) string {
	return fmt.Sprintf(`{"id":%q,"kind":"each","over":"v","maxItems":100000,"with":{"v":"in.v"},"manifest":%s}`, id, child)
}

func modelItems(n int) files {
	f := job(numbers(n), each("map", child(`{"id":"last","kind":"agent","prompt":"Name it.","output":{"kind":"text"},"with":{"v":"in.v"}}`)))
	f[responses] = `{"last":"a scripted answer"}`
	return f
}

func nestedEach(n int) files {
	rows := "[" + list(n/100, func(int) string { return numbers(100) }) + "]"
	return job(rows, each("map", child(each("last", child(double)))))
}

func repeatInEach(n int) files {
	step := child(`{"id":"last","kind":"expr","expr":"v + 1","with":{"v":"in.v"}}`)
	loop := `{"id":"last","kind":"repeat","maxRounds":100,"carry":{"out":"v"},"with":{"v":"in.v"},"manifest":` + step + `}`
	return job(numbers(n/100), each("map", child(loop)))
}

// largeRows checks the rows against a schema, sums a column, and hands them on.
func largeRows(kB int) files {
	rows := list(kB*10, func(i int) string { return fmt.Sprintf(`{"id":%d,"text":%q}`, i, strings.Repeat("x", 78)) })
	sum := `{"id":"sum","kind":"expr","expr":"size(rows)","with":{"rows":"c19.value"},
		"inputs":{"rows":{"type":"json","schema":{"type":"array","items":{"type":"object","required":["id"]}}}}}`
	return job("["+rows+"]", chain(20, echo)+","+sum)
}
