// Package starters holds the morphs that ship inside the program. They need no network.
package starters

import (
	"embed"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

//go:embed *.json
var files embed.FS

// Starter is a morph to start from.
type Starter struct {
	ID, Name, Description, Icon, Accent string
	Data                                []byte // the file
}

// IDs returns the starters' ids, in the order in which they are offered.
func IDs() []string { return []string{"lab", "spec-board", "inbox", "notebook", "focus-timer"} }

// All returns every starter.
func All() []Starter {
	var all []Starter
	for _, id := range IDs() {
		starter, _ := Get(id)
		all = append(all, starter)
	}
	return all
}

// Get returns the starter with an id.
func Get(id string) (Starter, bool) {
	if !slices.Contains(IDs(), id) {
		return Starter{}, false
	}
	data, _ := files.ReadFile(id + ".json") // each id has its file
	file := value.MustParse(string(data))
	text := func(key string) string { return file.Get(key).TextOrEmpty() }
	return Starter{id, text("name"), text("description"), text("icon"), text("accent"), data}, true
}
