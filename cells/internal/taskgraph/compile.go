package taskgraph

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Compile is compile-tasks.v1. Each task gets a cell of the module "task", which
// waits only for its dependencies, and one of the module "merge", which also
// waits for the merge before it. A dependency that is not listed is taken as met.
func Compile(in organism.Inputs) (value.Value, error) {
	tasks, err := readTasks(in.Get("tasks"))
	if err != nil {
		return value.Value{}, err
	}
	listed := map[string]bool{}
	for _, t := range tasks {
		if !isTaskID(t.id) || listed[t.id] {
			return value.Value{}, fmt.Errorf("%s is no id for a task, or is that of two", value.Text(t.id).Excerpt())
		}
		listed[t.id] = true
	}
	cells := []value.Value{value.MustParse(`{"id":"start","kind":"input","outputs":{"ledger":"json","spec":"json"}}`)}
	spec, ledger := member("spec", value.Text("start.spec")), value.Text("start.ledger")
	for _, t := range tasks {
		id, needs := strings.ToLower(t.id), literal(value.List())
		var results []string
		for _, dependency := range t.dependsOn {
			if listed[dependency] {
				results = append(results, strings.ToLower(dependency)+".result")
			}
		}
		if len(results) > 0 {
			cells = append(cells, cell("needs-"+id, organism.KindExpr, member("results", value.Texts(results))).With("expr", value.Text("results")))
			needs = value.Text("needs-" + id + ".out")
		}
		work := cell(id, organism.KindOrganism, member("id", literal(value.Text(t.id))), member("ledger", value.Text("start.ledger")), member("needs", needs), spec)
		merge := cell("merge-"+id, organism.KindOrganism, member("ledger", ledger), member("result", value.Text(id+".result")), spec)
		cells = append(cells, work.With("manifest", value.Text("task")), merge.With("manifest", value.Text("merge")))
		ledger = value.Text("merge-" + id + ".ledger")
	}
	sides := value.MustParse(`{"inputs":{"ledger":"start.ledger","spec":"start.spec"}}`).With("outputs", value.Object(member("ledger", ledger)))
	return value.Object(member("cells", value.List(cells...)), member("interface", sides), member("name", value.Text("Tasks"))), nil
}

func cell(id string, kind organism.Kind, with ...value.Member) value.Value {
	return value.Object(member("id", value.Text(id)), member("kind", value.Text(kind)), member("with", value.Object(with...)))
}

func literal(v value.Value) value.Value { return value.Object(member("value", v)) }
