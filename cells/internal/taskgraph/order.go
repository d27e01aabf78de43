package taskgraph

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Order is order-tasks.v1. What is wrong with a plan is a result and no error,
// since it is for a model to mend.
func Order(in organism.Inputs) (value.Value, error) {
	tasks, err := readTasks(in.Get("tasks"))
	if err != nil {
		return value.Value{}, err
	}
	shared, ok := texts(in.Get("shared"))
	if !ok {
		return value.Value{}, errors.New("shared must be a list of texts")
	}
	p := &plan{byID: map[string]*task{}}
	p.check(tasks)
	shared = p.clean("the shared path", shared)
	if len(p.problems) == 0 {
		p.sort(tasks)
	}
	result := value.Object(
		member("problems", value.Texts(p.problems)), member("scope", value.List()),
		member("shared", in.Get("shared")), member("tasks", in.Get("tasks")), member("waves", value.List()))
	if len(p.problems) > 0 {
		return result, nil
	}
	p.chain()
	scope, ordered := slices.Clone(shared), make([]value.Value, len(p.ordered))
	for i, t := range p.ordered {
		scope = append(scope, t.files...)
		ordered[i] = t.whole.With("dependsOn", value.Texts(t.dependsOn)).With("files", value.Texts(t.files))
	}
	return result.With("scope", value.Texts(sortedSet(scope))).With("shared", value.Texts(shared)).
		With("tasks", value.List(ordered...)).With("waves", p.waves()), nil
}

type plan struct {
	byID     map[string]*task
	ordered  []*task
	problems []string
}

func (p *plan) problem(format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}

func (p *plan) check(tasks []*task) {
	for _, t := range tasks {
		if !isTaskID(t.id) {
			p.problem("%s is no id for a task; write one like API-01", value.Text(t.id).Excerpt())
		} else if p.byID[t.id] != nil {
			p.problem("two tasks have the id %s; give each its own", t.id)
		}
		p.byID[t.id] = t
	}
	for _, t := range tasks {
		t.dependsOn, t.files = sortedSet(t.dependsOn), p.clean(t.id+": the path", t.files)
		for _, id := range t.dependsOn {
			if p.byID[id] == nil {
				p.problem("%s depends on %s, which is no task; add it, or drop the dependency", t.id, value.Text(id).Excerpt())
			}
		}
	}
}

func (p *plan) clean(subject string, written []string) (patterns []string) {
	for _, each := range written {
		if pattern, problem := cleanPattern(each); problem != "" {
			p.problem("%s %s %s", subject, value.Text(each).Excerpt(), problem)
		} else {
			patterns = append(patterns, pattern)
		}
	}
	return sortedSet(patterns)
}

// sort keeps the written order, except that a task's dependencies come before it.
func (p *plan) sort(tasks []*task) {
	placed := map[string]bool{}
	var trail []string
	var place func(*task)
	place = func(t *task) {
		if start := slices.Index(trail, t.id); start >= 0 && len(p.problems) == 0 {
			p.problem("the dependencies form a cycle: %s -> %s; drop one of them", strings.Join(trail[start:], " -> "), t.id)
		}
		if placed[t.id] {
			return
		}
		placed[t.id], trail = true, append(trail, t.id)
		for _, id := range t.dependsOn {
			place(p.byID[id])
		}
		p.ordered, trail = append(p.ordered, t), trail[:len(trail)-1]
	}
	for _, t := range tasks {
		place(t)
	}
}

// chain makes each task depend on the earlier ones that share a file with it,
// since working beside them could only end in a conflict.
func (p *plan) chain() {
	ancestors, claims := map[string]map[string]bool{}, map[string]claim{}
	for i, t := range p.ordered {
		own := map[string]bool{}
		follow := func(id string) {
			own[id] = true
			maps.Copy(own, ancestors[id])
		}
		for _, id := range t.dependsOn {
			follow(id)
		}
		ancestors[t.id], claims[t.id] = own, claimOf(t)
		for _, earlier := range slices.Backward(p.ordered[:i]) {
			if !own[earlier.id] && (claims[t.id].liesIn(earlier) || claims[earlier.id].liesIn(t)) {
				follow(earlier.id)
				t.dependsOn = append(t.dependsOn, earlier.id)
			}
		}
	}
}

// A claim holds every pattern that covers one of a task's own.
type claim map[string]bool

func claimOf(t *task) claim {
	c := claim{}
	for _, file := range t.files {
		for _, pattern := range patternsOver(file) {
			c[pattern] = true
		}
	}
	return c
}

func (c claim) liesIn(t *task) bool {
	return slices.ContainsFunc(t.files, func(pattern string) bool { return c[pattern] })
}

// waves groups the ids by the length of the longest chain before each.
func (p *plan) waves() value.Value {
	var waves []value.Value
	depth := map[string]int{}
	for _, t := range p.ordered {
		for _, id := range t.dependsOn {
			depth[t.id] = max(depth[t.id], depth[id]+1)
		}
		if depth[t.id] == len(waves) {
			waves = append(waves, value.List())
		}
		waves[depth[t.id]] = waves[depth[t.id]].Append(value.Text(t.id))
	}
	return value.List(waves...)
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
