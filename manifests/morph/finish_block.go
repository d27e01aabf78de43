package morph

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/document"
)

func (t *Table) finish(r *reader, n document.Node) *fault {
	for i, row := range t.Rows {
		if len(row) > len(t.Columns) && len(row) > n.Get("columns").Value.Len() {
			r.note(Dropped, faultAt(n.Get("rows"), "row %d has more values than there are columns, so the last are dropped", i+1))
		}
		t.Rows[i] = make([]string, len(t.Columns))
		copy(t.Rows[i], row)
	}
	return nil
}

// finish takes a missing max from a hint such as "{{done}} of {{total}}", so that the bar agrees with it.
func (p *Progress) finish(_ *reader, n document.Node) *fault {
	rest, startsAtValue := strings.CutPrefix(p.Hint, p.Value)
	if total := outOf().FindStringSubmatch(rest); startsAtValue && total != nil && isUnset(n.Get("max")) {
		p.Max = total[1]
	}
	return nil
}

var outOf = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?: of | out of | ?/ ?)(\{\{[^{}|]+\}\}|\d+)(?: |$)`)
})

func (c *Callout) finish(_ *reader, n document.Node) *fault {
	if c.Title == "" && c.Text == "" {
		return faultAt(n, "it has neither a title nor text")
	}
	return nil
}

func (p *Picture) finish(*reader, document.Node) *fault {
	if p.Attach == ownImage {
		p.Attach = p.Src
	}
	return nil
}

func (f *Field) finish(_ *reader, n document.Node) *fault {
	if f.Key == "" && f.verb() == "" {
		return faultAt(n, "what is typed goes nowhere").withHint("give it a key to store it under, or a prompt with {{value}}")
	}
	return nil
}

func (o *Option) finish(*reader, document.Node) *fault {
	o.Value = cmp.Or(o.Value, o.Label)
	return nil
}

func (s *Slider) finish(_ *reader, n document.Node) *fault {
	if s.Min >= s.Max || s.Step <= 0 {
		return faultAt(n, "a slider needs a min below its max, and a step above 0")
	}
	return nil
}

func (b *Notes) finish(r *reader, _ document.Node) *fault {
	r.listKeys = append(r.listKeys, b.Key)
	return nil
}

func (*Timer) takes(key string) bool { return key == "minutes" }

func (t *Timer) finish(r *reader, n document.Node) *fault {
	if r.timers++; r.timers > 1 && isUnset(n.Get("key")) && isUnset(n.Get("id")) {
		t.Key = fmt.Sprint("timer-", r.timers)
	}
	at := n.Get("minutes")
	if isUnset(at) {
		return nil
	}
	var minutes float64
	if broken := readInto(r, at, &minutes, rules{strict: true}); broken != nil {
		return broken
	}
	t.Seconds = r.fit(at, int(math.Round(min(max(minutes*60, 0), math.MaxInt32))), 1, 86400)
	return nil
}

func (c *Column) finish(_ *reader, n document.Node) *fault {
	c.ID, c.Label = cmp.Or(c.ID, c.Label), cmp.Or(c.Label, c.ID)
	if c.ID == "" {
		return faultAt(n, "it has neither an id nor a label")
	}
	return nil
}

func (*Kanban) takes(key string) bool { return key == "runOn" }
func (*Run) takes(key string) bool    { return key == "runOn" }

func (k *Kanban) finish(r *reader, n document.Node) *fault {
	move := k.OnMove
	if move == nil {
		return nil
	}
	for _, owner := range []document.Node{n.Get("onMove"), n.Get("onMove").Get("run"), n} {
		if at := owner.Get("runOn"); !isUnset(at) {
			// A run that has lost its columns must not start in all of them.
			if move.RunOn = k.columnsAt(r, at); move.RunOn == nil {
				move.Run = nil
			}
			break
		}
	}
	return nil
}

// columnsAt returns the ids of the columns that a list names, by id or by label.
func (k *Kanban) columnsAt(r *reader, n document.Node) (ids []string) {
	var names []string
	if broken := readInto(r, n, &names, rules{}); broken != nil {
		r.drop(n, broken)
	}
	for _, name := range names {
		i := slices.IndexFunc(k.Columns, func(c Column) bool { return c.ID == name })
		if i < 0 {
			i = slices.IndexFunc(k.Columns, func(c Column) bool { return strings.EqualFold(c.Label, name) })
		}
		if i < 0 {
			r.note(Dropped, faultAt(n, "the kanban has no column called %s, so no run starts there", quote(name)))
			continue
		}
		ids = append(ids, k.Columns[i].ID)
	}
	return ids
}

func (a *Accordion) finish(_ *reader, n document.Node) *fault {
	for _, section := range n.Get("items").Items() {
		if !isUnset(section.Get("open")) {
			return nil
		}
	}
	a.Items[0].Open = true
	return nil
}

func (c *GridColumns) readFrom(r *reader, n document.Node, _ rules) *fault {
	if n.Value.TextOrEmpty() == "auto" {
		*c = autoColumns
		return nil
	}
	return readInto(r, n, (*int)(c), rules{least: 1, most: 6})
}

func (v *View) finish(*reader, document.Node) *fault {
	if strings.Contains(v.Module, "three") && !slices.Contains(v.Libs, "three") {
		v.Libs = append(v.Libs, "three")
	}
	return nil
}
