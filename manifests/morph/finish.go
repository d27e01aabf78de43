package morph

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// What tags cannot say: rules between the fields of a part, and shorthands.

func (p *Pulse) identity() string     { return p.ID }
func (p *Popup) identity() string     { return p.ID }
func (e *Extension) identity() string { return e.ID }
func (c *Command) identity() string   { return c.Name }
func (x *Reflex) identity() string    { return x.Keys }
func (l *Lookup) identity() string    { return l.Name }
func (p *Param) identity() string     { return p.Name }
func (c *Column) identity() string    { return c.ID }

// A morph's id is its file's name, whatever the file says.
func (*File) takes(key string) bool { return key == "$schema" || key == "id" }

func (f *File) finish(r *reader, n document.Node) *fault {
	for _, key := range slices.Sorted(maps.Keys(f.State)) {
		if at := n.Get("state").Get(key); at.Value.Kind() == value.KindList && !slices.Contains(r.listKeys, key) {
			r.drop(at, mistyped(at, stateValues).withHint("a list is only for the key of a notes block, an append or a remove"))
			delete(f.State, key)
		}
	}
	for name, intent := range f.Intents {
		if isUnset(n.Get("intents").Get(name).Get("label")) {
			intent.Label = name
			f.Intents[name] = intent
		}
	}
	for _, name := range r.usedVars {
		if !slices.ContainsFunc(f.Vars, func(v Var) bool { return v.Name == name }) {
			f.Vars = append(f.Vars, Var{Name: name})
		}
	}
	return nil
}

func (p *Pulse) finish(r *reader, n document.Node) *fault {
	if _, rest, ok := strings.Cut(p.URL, "://"); ok && !strings.HasPrefix(p.URL, varOpening) {
		p.URL = p.Scheme() + "://" + rest // in lower case
	}
	soonest, usual, most := 3, 400, 400
	if p.Remote() {
		soonest = 15
		if p.Scheme() != "wss" {
			usual, most = 40, 120
		}
	}
	p.Every = r.fit(n.Get("every"), p.Every, soonest, 3600)
	p.Limit = r.fit(n.Get("limit"), cmp.Or(p.Limit, usual), 1, most)
	return r.checkRequest(n, request{url: p.URL, headers: p.Headers, bodyKey: "subscribe", body: p.Subscribe, roots: []string{"state", "pulses", "name"}})
}

func (l *Lookup) finish(r *reader, n document.Node) *fault {
	var roots []string
	for _, param := range l.Params {
		roots = append(roots, param.Name)
	}
	return r.checkRequest(n, request{url: l.URL, headers: l.Headers, roots: append(roots, "state")})
}

func (c *Call) finish(r *reader, n document.Node) *fault {
	return r.checkRequest(n, request{url: c.URL, headers: c.Headers, bodyKey: "body", body: c.Body})
}

func (s *Surface) finish(*reader, document.Node) *fault {
	if s.Place != "" {
		return nil
	}
	s.Place = "side"
	for e := range walk[*Effects](s) {
		if e.verb() != "" {
			s.Place = "tab"
		}
	}
	for b := range walk[Block](s) {
		switch b.(type) {
		case *Field, *Select, *Checkbox, *Checklist, *Switch, *Slider, *Notes, *Timer, *Kanban, *View, *Frame:
			s.Place = "tab"
		}
	}
	return nil
}

func (p *Popup) finish(_ *reader, n document.Node) *fault {
	if p.ID == "surface" {
		return faultAt(n.Get("id"), `"surface" opens the morph's panel, and cannot name a popup`)
	}
	return nil
}

// verb names the chief thing that a control does, or is "" if it does nothing.
func (e *Effects) verb() string {
	switch {
	case e.Run != nil:
		return "Run"
	case e.Call != nil:
		return "Send"
	case e.Href != "" || e.Open != "" || e.Desk != nil || e.Tab != "":
		return "Open"
	case e.Prompt != "":
		return "Ask"
	case e.Copy != "":
		return "Copy"
	case e.Attach != "":
		return "Attach"
	case e.Refresh:
		return "Refresh"
	case e.State != nil || e.Layout != nil:
		return "Apply"
	case e.Notify != "" || e.Sound != "":
		return "Notify"
	}
	return ""
}

func (e *Effects) needsOne(n document.Node) *fault {
	if e.verb() == "" {
		return faultAt(n, "it does nothing").withHint("give it a prompt, href, copy, open, state, call, run, desk or layout")
	}
	return nil
}

func (a *Action) finish(_ *reader, n document.Node) *fault {
	if a.Icon == "" {
		a.Label = cmp.Or(a.Label, a.verb())
	}
	return a.needsOne(n)
}

func (x *Reflex) finish(_ *reader, n document.Node) *fault { return x.needsOne(n) }

func (n *Notice) isSilent() bool { return n.Notify == "" && n.Sound == "" && !n.NotifySystem }

func (t *Trigger) finish(_ *reader, n document.Node) *fault {
	switch {
	case t.On == "clock" && t.At == "":
		return faultAt(n.Get("at"), "it is missing").withHint(`a clock trigger needs a time, such as "09:30"`)
	case t.isSilent() && t.Stage == "" && t.State == nil && t.Call == nil && t.Open == "":
		return faultAt(n, "it does nothing").withHint("give it notify, sound, stage, state, call or open; a trigger never sends a prompt or starts a run")
	case t.Call != nil:
		t.Call.Confirm = false
	}
	return nil
}

func (op *StateOp) finish(r *reader, n document.Node) *fault {
	if op.Append != nil {
		r.listKeys = append(r.listKeys, op.Append.Key)
	}
	if op.Remove != nil {
		r.listKeys = append(r.listKeys, op.Remove.Key)
	}
	if reflect.ValueOf(*op).IsZero() {
		return faultAt(n, "it changes nothing").withHint("give it set, inc, toggle, append or remove")
	}
	return nil
}

func (c *Call) readFrom(r *reader, n document.Node, how rules) *fault {
	confirm := n.Get("confirm").Value
	if question, ok := confirm.Text(); ok && question != "true" && question != "false" {
		n.Value = n.Value.With("confirm", value.Value{}).With("question", confirm)
	}
	return r.readPart(n, reflect.ValueOf(c).Elem(), how)
}

const maxInstructions = 4000

func (in *Instructions) readFrom(r *reader, n document.Node, _ rules) *fault {
	byMode := maps.Collect(n.Members())
	if n.Value.Kind() != value.KindObject {
		byMode["*"] = n
	}
	modes := append(Choices(RuleWhen{}, "mode"), "*")
	*in = make(Instructions)
	for _, mode := range slices.Sorted(maps.Keys(byMode)) {
		at := byMode[mode]
		var text string
		broken := readInto(r, at, &text, rules{max: maxInstructions, literal: true})
		if !slices.Contains(modes, mode) {
			broken = &fault{at: at, atKey: true, message: "unknown mode " + quote(mode), hint: document.Suggest(mode, modes)}
		}
		if broken != nil {
			r.drop(at, broken)
		} else if text != "" {
			(*in)[mode] = text
		}
	}
	return nil
}

// Regexp returns the guard's match in RE2's syntax, if it is written as /regex/ and is no glob.
func (g *Guard) Regexp() (expr string, ok bool) {
	end := strings.LastIndex(g.Match, "/")
	flags := g.Match[end+1:]
	if end < 2 || g.Match[0] != '/' || strings.Trim(flags, "gimsu") != "" {
		return "", false
	}
	expr = g.Match[1:end]
	for _, flag := range "ims" {
		if strings.ContainsRune(flags, flag) {
			expr = "(?" + string(flag) + ")" + expr
		}
	}
	return expr, true
}

// finish makes a guard whose pattern cannot run deny: dropping it would let through what it was written to stop.
func (g *Guard) finish(r *reader, n document.Node) *fault {
	expr, _ := g.Regexp()
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		r.note(Adjusted, faultAt(n.Get("match"), "the pattern is refused, so the guard denies every call of %s", quote(g.Tool)).
			withHint("write it in RE2's syntax, which has no look-around or back-reference and so always ends"))
		g.Reason = fmt.Sprintf("The guard's pattern %s cannot be evaluated.", quote(g.Match))
		g.Match, g.Decision = "", "deny"
	}
	return nil
}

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
func (p *Progress) finish(_ *reader, n document.Node) *fault { //nolint:unparam // every part has this signature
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
		*c = AutoColumns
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
