package morphs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// maxListed is how many changed rows a report's text lists.
const maxListed = 12

// String returns a line for each thing that happened.
func (r *Report) String() string {
	var text lines
	for _, t := range r.Triggers {
		switch {
		case t.Fired:
			text.add("%s fired on %s", t.Trigger, t.On)
		case t.Cooling > 0:
			text.add("%s did not fire: it is cooling down for %d s more", t.Trigger, t.Cooling)
		}
	}
	if r.Simulated != "" && len(r.Triggers) == 0 {
		text.add("no trigger fits this %s", r.Simulated)
	}
	for _, call := range r.Calls {
		if call.Failure != nil {
			text.add("the call failed: %s", call.Failure.Message)
		} else {
			text.add("the call was answered with HTTP %d", call.Status)
		}
	}
	for _, d := range r.State {
		text.add("state.%s: %s → %s", d.Name, cmp.Or(d.Before.String(), "(none)"), cmp.Or(d.After.String(), "(none)"))
	}
	for _, d := range r.Pulses {
		text.add("pulse %s: %s → %s", d.Name, d.Before.TextOrEmpty(), d.After.TextOrEmpty())
	}
	for _, d := range r.Rows[:min(len(r.Rows), maxListed)] {
		switch before, after := d.Before.TextOrEmpty(), d.After.TextOrEmpty(); {
		case d.Before.IsZero():
			text.add("row added: %s", after)
		case d.After.IsZero():
			text.add("row removed: %s", before)
		default:
			text.add("row changed: %s → %s", before, after)
		}
	}
	if more := len(r.Rows) - maxListed; more > 0 {
		text.add("and %s more", view.Count(more, "row"))
	}
	for _, effect := range r.Effects {
		text.add("%s", Describe(effect))
	}
	for _, c := range r.Waiting {
		text.add("a call waits for the user in the run %s: %s", c.Run, c)
	}
	for _, why := range r.Withheld {
		text.add("a call was not made: %s", why)
	}
	switch {
	case text.Len() > 0:
	case r.Redrawn:
		text.add("the board has changed")
	default:
		text.add("nothing changed")
	}
	if r.Rehearsed {
		text.add("this was a rehearsal, since the morph is not on: nothing was stored, sent or shown")
	}
	return text.String()
}

// lines keeps each line to one, whatever a feed has put in it.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) {
	l.WriteString(view.Flat(fmt.Sprintf(format, args...)) + "\n")
}

// Describe says in a line what an effect asks of the app.
func Describe(e viewtree.Effect) string {
	switch {
	case e.Notice != nil:
		return strings.TrimSuffix("notice: "+e.Notice.Text+" · "+e.Notice.Detail, " · ")
	case e.Sound != "":
		return "sound: " + e.Sound
	case e.Stage != nil && e.Stage.Send:
		return "prompt to send: " + e.Stage.Text
	case e.Stage != nil:
		return "prompt: " + e.Stage.Text
	case e.Link != "":
		return "link: " + e.Link
	case e.Copy != "":
		return "copy: " + e.Copy
	case e.Attach != "":
		return "attach: " + e.Attach
	case e.Open != "":
		return "open: " + e.Open
	case e.Focus != "":
		return "focus the tab " + e.Focus
	case e.Desk != nil:
		return strings.TrimSuffix("desk "+e.Desk.ID+": "+e.Desk.Prompt, ": ")
	case e.Run != nil:
		return strings.TrimSpace("run "+e.Run.Desk.ID) + ": " + e.Run.Desk.Prompt
	}
	layout, _ := value.From(e.Layout)
	return "layout: " + layout.String()
}
