package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// triggers adds, for each, a cell that is skipped unless it fires, and a branch behind that.
func (c *compiler) triggers() {
	for _, t := range c.file.Triggers {
		id := c.name("trigger", t.On)
		values := c.fn(id, "echo.v1", ports{"value": c.event.when(firing(id, &t)).pick(`value.?values.orValue({})`)})
		c.fired = append(c.fired, values.pick(quote(id)))
		c.program.Triggers = append(c.program.Triggers, Trigger{ID: id, On: t.On, Cooldown: time.Duration(t.Cooldown) * time.Second})
		if t.Notify == "" && t.NotifySystem {
			t.Notify = t.On
		}
		// A trigger has no prompt to send and no run to start, whatever the file says.
		e := morph.Effects{State: t.State, Call: t.Call, Open: t.Open, Notice: morph.Notice{Sound: t.Sound}}
		c.branch(c.name("on", id), &e, scope{own: []edge{values}}, alone, noticeForm(t.Notice, t.Stage), stageForm(t.Stage, object{"offer": flag(true)}))
	}
}

// firing returns the test of an event that fires a trigger.
func firing(id string, t *morph.Trigger) string {
	const subjects = `value.?subjects.orValue([])`
	tests := []string{`value.type == 'signal'`, `value.?name.orValue('') == ` + quote(t.On), fmt.Sprintf(`!(%s in value.?cooling.orValue([]))`, quote(id))}
	if t.Pulse != "" && strings.HasPrefix(t.On, "pulse.") {
		tests = append(tests, quote(t.Pulse)+" in "+subjects)
	}
	if t.Match != "" {
		pattern := "(?i)" + textPattern(t.Match)
		if t.On == "files.changed" || t.On == "file.edited" {
			pattern = PathPattern(t.Match)
		}
		test := fmt.Sprintf(`%s.exists(s, s.matches(%s))`, subjects, quote(pattern))
		if _, err := regexp.Compile(pattern); err != nil || len(test) > 2<<10 {
			test = "false" // such as [z-a], which nothing matches, and which must not keep the rest from loading
		}
		tests = append(tests, test)
	}
	switch t.On {
	case "clock":
		tests = append(tests, `value.?values.?at.orValue('') == `+quote(t.At))
		if len(t.Days) > 0 {
			tests = append(tests, `value.?values.?day.orValue('') in `+value.Texts(t.Days).String())
		}
	case "idle":
		tests = append(tests, fmt.Sprintf(`double(value.?values.?minutes.orValue(0)) >= %d`, t.After))
	}
	return strings.Join(tests, " && ")
}

// Hears reports whether an event would fire any trigger. It asks the guards of
// their edges, which spares a host a run for each event that nothing listens to.
func (p *Program) Hears(event viewtree.Event) bool {
	if !slices.ContainsFunc(p.Triggers, func(t Trigger) bool { return t.On == event.Name }) {
		return false
	}
	v, err := value.From(event)
	return err == nil && slices.ContainsFunc(p.Events.Cells, func(cell organism.Cell) bool {
		if !slices.ContainsFunc(p.Triggers, func(t Trigger) bool { return t.ID == cell.ID }) {
			return false
		}
		passes, err := cell.Edges[0].Passes(v)
		return passes || err != nil // a run will say what is wrong
	})
}
