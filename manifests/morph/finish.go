package morph

import (
	"cmp"
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"
	"strings"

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
