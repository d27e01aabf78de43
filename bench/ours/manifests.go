package ours

import (
	"fmt"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism"
)

// A Kind is a kind of cell that adds 1 to a state.
type Kind struct {
	name string             // of the contender
	port string             // that holds the cell's result
	keys func(i int) string // of the i-th cell, but for its id and wiring
}

var (
	// Fn cells call a registered Go function, as the peers' nodes do.
	Fn = Kind{name, "value", func(int) string { return `"kind":"fn","fn":"step"` }}
	// Expr cells each have CEL of their own, so that none shares a compiled program.
	Expr = Kind{name + ", expr", "out", func(i int) string {
		return fmt.Sprintf(`"kind":"expr","expr":"{'n': state.n + %d - %d, 'text': state.text}"`, i+1, i)
	}}
	write = Kind{name, "state", func(int) string { return `"kind":"tool","tool":"write"` }}
)

// input is the port that holds a run's argument.
const input = "in.state"

// A draft is the cells of a manifest, as JSON.
type draft []string

// step adds a cell that reads a port, and returns the port of its result.
func (d *draft) step(kind Kind, from string) string {
	i := len(*d)
	*d = append(*d, fmt.Sprintf(`{"id":"c%d",%s,"with":{"state":%q}}`, i, kind.keys(i), from))
	return fmt.Sprintf("c%d.%s", i, kind.port)
}

// nap adds a step that sleeps first.
func (d *draft) nap(effect organism.Effect, length time.Duration, from string) string {
	i := len(*d)
	*d = append(*d, fmt.Sprintf(`{"id":"c%d","kind":"tool","tool":"nap-%s","with":{"ns":{"value":%d},"state":%q}}`, i, effect, length, from))
	return fmt.Sprintf("c%d.state", i)
}

// total adds a cell that totals some ports, and returns the port of its result.
func (d *draft) total(ports []string) string {
	*d = append(*d, `{"id":"total","kind":"fn","fn":"total","with":{"states":["`+strings.Join(ports, `","`)+`"]}}`)
	return "total.value"
}

func (d *draft) manifest(output string) []byte {
	return fmt.Appendf(nil, `{"budgets":{"maxSteps":1000000,"maxWork":1000000000},
		"interface":{"inputs":{"state":%q},"outputs":{"state":%q}},
		"cells":[{"id":"in","kind":"input","outputs":{"state":"json"}},%s]}`, input, output, strings.Join(*d, ","))
}

func chain(kind Kind, length int) []byte {
	var d draft
	last := input
	for range length {
		last = d.step(kind, last)
	}
	return d.manifest(last)
}

func fan(kind Kind, width int) []byte {
	var d draft
	source, ends := d.step(kind, input), make([]string, width)
	for i := range ends {
		ends[i] = d.step(kind, source)
	}
	return d.manifest(d.total(ends))
}

func staggered(effect organism.Effect) []byte {
	var d draft
	ends := make([]string, workload.Lanes)
	for lane := range ends {
		ends[lane] = input
		for step := range workload.Lanes {
			ends[lane] = d.nap(effect, workload.Nap(lane, step), ends[lane])
		}
	}
	return d.manifest(d.total(ends))
}

// triage takes a kind whose i-th cell is the branch for the i-th label.
func triage(branch Kind) []byte {
	d := draft{fmt.Sprintf(`{"id":"route","kind":"classifier","prompt":"Classify the ticket.","with":{"state":%q},
		"output":{"kind":"choice","labels":["%s"]}}`, input, strings.Join(workload.Labels, `","`))}
	for i, label := range workload.Labels {
		d = append(d, fmt.Sprintf(`{"id":%q,%s,"with":{"label":{"from":"route.out","guard":{"equals":%[1]q}},"state":%[3]q}}`,
			label, branch.keys(i), input))
	}
	d = append(d, fmt.Sprintf(`{"id":"result","kind":"fn","fn":"coalesce.v1",
		"with":{"a":"bug.%[1]s","b":"feature.%[1]s","c":"question.%[1]s"}}`, branch.port))
	return d.manifest("result.value")
}

// The branches of a triage. The command has no fns of ours, so it gets CEL.
var (
	fnBranch = Kind{port: "value", keys: func(i int) string {
		return fmt.Sprintf(`"kind":"fn","fn":%q`, workload.Labels[i])
	}}
	exprBranch = Kind{port: "out", keys: func(i int) string {
		return fmt.Sprintf(`"kind":"expr","expr":"{'n': state.n + %d, 'text': state.text}"`, i+1)
	}}
)
