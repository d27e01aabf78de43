package cli

import (
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func (a *app) dryRun(r *reusing, j *job, args value.Value) error {
	steps, whole, err := r.redo.Plan(j.organism, args, j.host.Budgets)
	if err != nil {
		return err
	}
	if a.json {
		return report(a.stdout, struct {
			Steps []reuse.Step `json:"steps"`
			Whole bool         `json:"whole"`
		}{steps, whole})
	}
	rows := [][]string{{"ACTION", "EFFECT", "KIND"}}
	for _, step := range steps {
		kind := string(step.Kind)
		if step.Writes && step.Kind == receipt.KindTool {
			kind += " (write)"
		}
		rows = append(rows, []string{string(step.Action), step.Effect, kind})
	}
	a.stdout.table(rows)
	if !whole {
		a.stdout.line("what depends on a new answer is not listed; it is asked only if its request changes")
	}
	return nil
}

func (r *reusing) report(p *printer) {
	if r.flags.from != "" {
		printReused(p, r.redo.Steps())
	}
	for _, path := range r.redo.Unreached() {
		p.line("warning: --set %s was not used, since the run did not ask that cell", view.Flat(path))
	}
	if r.flags.cache {
		hits, fault := r.cache.Result()
		if p.line("took %s from the cache", view.Count(hits, "answer")); fault != nil {
			p.line("warning: the cache failed: %v", fault)
		}
	}
}

func printReused(p *printer, steps []reuse.Step) {
	byAction, writes, models := map[reuse.Action]int{}, map[reuse.Action][]string{}, map[string]bool{}
	for _, step := range steps {
		if byAction[step.Action]++; step.Writes {
			writes[step.Action] = append(writes[step.Action], step.Effect)
		}
		if step.Action == reuse.Reuse && step.Kind == receipt.KindModel && step.Executor != "" {
			models[step.Executor] = true
		}
	}
	reused := view.Count(byAction[reuse.Reuse], "answer")
	if len(models) > 0 {
		reused += " (by " + some(slices.Sorted(maps.Keys(models))) + ")"
	}
	p.line("reused %s, asked for %d", view.Flat(reused), byAction[reuse.Ask])
	for _, effect := range slices.Sorted(slices.Values(writes[reuse.Reuse])) {
		p.line("not repeated: the write of %s", view.Flat(effect))
	}
	for _, effect := range slices.Sorted(slices.Values(writes[reuse.Hold])) {
		p.line("not repeated: the write of %s, whose outcome is unknown", view.Flat(effect))
	}
}
