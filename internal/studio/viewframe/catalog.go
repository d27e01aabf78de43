package viewframe

import (
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// From returns a [Config.Morph] that asks a catalog.
func From(catalog *morphs.Catalog) func(id string) (Morph, error) {
	return func(id string) (Morph, error) {
		m, err := catalog.Get(id)
		if err != nil {
			return Morph{}, err
		}
		if !m.IsLive() {
			return Morph{}, errOff
		}
		program, err := m.Program()
		if err != nil {
			return Morph{}, err
		}
		found := Morph{Trusted: m.Trusted, Approved: m.MayRunViews(), Views: program.Views, Vars: map[string]string{}}
		for _, v := range m.Vars {
			found.Vars[v.Name] = v.Value
		}
		for _, name := range slices.Sorted(maps.Keys(m.File.Intents)) {
			if isQuiet(m.File.Intents[name].Effects) {
				found.Quiet = append(found.Quiet, name)
			}
		}
		return found, nil
	}
}

// isQuiet reports whether an action stays within its morph, as a trigger's does.
func isQuiet(e morph.Effects) bool {
	return e == morph.Effects{State: e.State, Open: e.Open, Refresh: e.Refresh, Notice: e.Notice}
}
