package board

import (
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/pipeline"
)

// Waves groups the ids of tasks that wait for nothing but earlier groups. The
// tasks of a cycle are in none.
func Waves(tasks []pipeline.Task) (waves [][]string) {
	placed := map[string]bool{}
	for {
		var wave []string
		for _, t := range tasks {
			if !placed[t.ID] && !slices.ContainsFunc(t.DependsOn, func(id string) bool { return !placed[id] }) {
				wave = append(wave, t.ID)
			}
		}
		if wave == nil {
			return waves
		}
		for _, id := range wave {
			placed[id] = true
		}
		waves = append(waves, wave)
	}
}

// An Overlap is a file that several tasks have promised to change.
type Overlap struct {
	File  string
	Tasks []string
}

func (o Overlap) String() string {
	return o.File + " is changed by " + strings.Join(o.Tasks, " and by ")
}

// Overlaps lists them in the plan's order.
func Overlaps(tasks []pipeline.Task) (overlaps []Overlap) {
	places := map[string]int{}
	for _, t := range tasks {
		for _, file := range t.Files {
			if _, seen := places[file]; !seen {
				places[file], overlaps = len(overlaps), append(overlaps, Overlap{File: file})
			}
			overlaps[places[file]].Tasks = append(overlaps[places[file]].Tasks, t.ID)
		}
	}
	return slices.DeleteFunc(overlaps, func(o Overlap) bool { return len(o.Tasks) < 2 })
}
