package morph

import (
	"reflect"
	"slices"
	"sync"
)

var blockTypes = sync.OnceValue(func() map[string]reflect.Type {
	types := make(map[string]reflect.Type)
	for _, b := range Kinds() {
		types[b.Kind()] = reflect.TypeOf(b).Elem()
	}
	return types
})

// mayHold reports whether a block of one kind may hold one of another, at any depth.
func mayHold(outer, inner string) bool {
	if outer == "grid" {
		return inner != "grid"
	}
	return !slices.Contains([]string{"tabs", "accordion", "grid", "kanban"}, inner)
}

// Kind implements [Block].
func (*Heading) Kind() string { return "heading" }

// Kind implements [Block].
func (*Text) Kind() string { return "text" }

// Kind implements [Block].
func (*Markdown) Kind() string { return "markdown" }

// Kind implements [Block].
func (*Code) Kind() string { return "code" }

// Kind implements [Block].
func (*Callout) Kind() string { return "callout" }

// Kind implements [Block].
func (*Divider) Kind() string { return "divider" }

// Kind implements [Block].
func (*Stats) Kind() string { return "stats" }

// Kind implements [Block].
func (*Progress) Kind() string { return "progress" }

// Kind implements [Block].
func (*Badges) Kind() string { return "badges" }

// Kind implements [Block].
func (*KV) Kind() string { return "kv" }

// Kind implements [Block].
func (*Table) Kind() string { return "table" }

// Kind implements [Block].
func (*Chart) Kind() string { return "chart" }

// Kind implements [Block].
func (*Steps) Kind() string { return "steps" }

// Kind implements [Block].
func (*Countdown) Kind() string { return "countdown" }

// Kind implements [Block].
func (*Levels) Kind() string { return "levels" }

// Kind implements [Block].
func (*Avatars) Kind() string { return "avatars" }

// Kind implements [Block].
func (*Image) Kind() string { return "image" }

// Kind implements [Block].
func (*Gallery) Kind() string { return "gallery" }

// Kind implements [Block].
func (*Button) Kind() string { return "button" }

// Kind implements [Block].
func (*Buttons) Kind() string { return "buttons" }

// Kind implements [Block].
func (*Links) Kind() string { return "links" }

// Kind implements [Block].
func (*Field) Kind() string { return "field" }

// Kind implements [Block].
func (*Select) Kind() string { return "select" }

// Kind implements [Block].
func (*Checkbox) Kind() string { return "checkbox" }

// Kind implements [Block].
func (*Switch) Kind() string { return "toggle" }

// Kind implements [Block].
func (*Slider) Kind() string { return "slider" }

// Kind implements [Block].
func (*Checklist) Kind() string { return "checklist" }

// Kind implements [Block].
func (*Notes) Kind() string { return "notes" }

// Kind implements [Block].
func (*Timer) Kind() string { return "timer" }

// Kind implements [Block].
func (*List) Kind() string { return "list" }

// Kind implements [Block].
func (*Kanban) Kind() string { return "kanban" }

// Kind implements [Block].
func (*Tabs) Kind() string { return "tabs" }

// Kind implements [Block].
func (*Accordion) Kind() string { return "accordion" }

// Kind implements [Block].
func (*Grid) Kind() string { return "grid" }

// Kind implements [Block].
func (*Frame) Kind() string { return "frame" }

// Kind implements [Block].
func (*View) Kind() string { return "view" }
