package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Reach is everything that a morph can touch.
type Reach struct {
	// Requests lists each place that data comes from or goes to.
	Requests []Destination `json:"requests,omitempty"`
	// Pages are the hosts of images and frames, which the browser loads, or "*" for any.
	Pages []string `json:"pages,omitempty"`
	// Writes are the globs of the files whose frontmatter a move can change.
	Writes []string `json:"writes,omitempty"`
	// Views are the digests of its code, and Helper the line that starts its program.
	// Any view can open desks and send prompts, which the counts below leave out.
	Views  []string `json:"views,omitempty"`
	Helper string   `json:"helper,omitempty"`

	Prompts int `json:"prompts,omitzero"` // places that can put a prompt in the composer
	Sends   int `json:"sends,omitzero"`   // those of them that can send it
	Starts  int `json:"starts,omitzero"`  // places that can start a run
	Desks   int `json:"desks,omitzero"`

	Instructs   bool `json:"instructs,omitzero"` // it gives the agent instructions or rules
	Lookups     int  `json:"lookups,omitzero"`
	Guards      int  `json:"guards,omitzero"`
	WritesState bool `json:"writesState,omitzero"` // it has state, which the agent can write
}

// anyHost stands for a host that the file does not write out. A request to one is refused.
const anyHost = "*"

// Destination is where one cell's requests go.
type Destination struct {
	Cell   string `json:"cell"`
	Kind   string `json:"kind"` // pulse, call or lookup
	Scheme string `json:"scheme"`
	// Host has any port. For engine:// and files:// it is the feed's name or the glob.
	Host   string `json:"host"`
	Method string `json:"method,omitempty"`
	// Credentials are as written: secret:NAME or env:NAME.
	Credentials []string `json:"credentials,omitempty"`
	// Unconfirmed marks a call that no gate stands before.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// Reach reads the sealed organisms, and never the file: what they hold is what runs.
func (p *Program) Reach() Reach {
	var r Reach
	r.read(p.Events, "")
	for _, digest := range slices.Sorted(maps.Keys(p.Calls)) {
		r.read(p.Calls[digest], callerOf(p.Events, digest))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Lookups)) {
		r.read(p.Lookups[name], name)
	}
	if p.Guards != nil {
		r.Guards = len(p.Guards.Outputs)
	}
	for _, list := range []*[]string{&r.Pages, &r.Writes, &r.Views} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return r
}

// literalAt returns the literal that feeds a port, if one does.
func literalAt(cell *organism.Cell, port string) value.Value {
	if i := organism.PortIndex(cell.Inputs, port); i >= 0 && cell.EdgeInto(i) != nil {
		return cell.EdgeInto(i).Literal
	}
	return value.Value{}
}

// formBehind returns the form of the cell that feeds a port.
func formBehind(o *organism.Organism, cell *organism.Cell, port string) value.Value {
	return literalAt(&o.Cells[cell.EdgeInto(organism.PortIndex(cell.Inputs, port)).From.Cell], "template")
}

func callerOf(o *organism.Organism, digest string) string {
	for cell := range o.AllCells() {
		if strings.Contains(literalAt(cell, "template").String(), digest) {
			return cell.ID
		}
	}
	return ""
}

// bare returns a form without the directives around it.
func bare(form value.Value) value.Value {
	for !form.Get("$").IsZero() {
		form = form.Get("$")
	}
	return form
}

// read adds what an organism reaches. owner names one that is a call or a lookup.
func (r *Reach) read(o *organism.Organism, owner string) {
	for cell := range o.AllCells() {
		switch form := literalAt(cell, "template"); {
		case cell.Tool != nil:
			r.readTool(o, cell, owner)
		case cell.Kind == organism.KindConst && cell.ID == helperCell:
			r.Helper = cell.Outputs[0].Default.TextOrEmpty()
		case cell.Kind == organism.KindConst && cell.ID == instructionsCell:
			r.Instructs = true
		case cell.Fn != nil && cell.Fn.Name == "change-state.v1":
			r.WritesState = r.WritesState || literalAt(cell, "start").Len() > 0
		case !form.IsZero() && owner == "":
			r.readForm(form)
			if cell.ID != viewAsksCell && slices.ContainsFunc(cell.Next, func(next int32) bool { return o.Cells[next].ID == effectsCell }) {
				r.readEffects(form)
			}
		}
	}
}

func (r *Reach) readTool(o *organism.Organism, cell *organism.Cell, owner string) {
	d := Destination{Cell: cmp.Or(owner, cell.ID)}
	switch cell.Tool.Name {
	case ToolWriteBack:
		_, glob, _ := strings.Cut(bare(formBehind(o, cell, "within").Get("within")).TextOrEmpty(), "://")
		r.Writes = append(r.Writes, glob)
		return
	case ToolFetch:
		d.Kind = "pulse"
	case ToolCall:
		d.Kind, d.Unconfirmed = "call", !slices.ContainsFunc(o.Cells, func(c organism.Cell) bool { return c.Kind == organism.KindGate })
	case ToolLookup:
		d.Kind = "lookup"
		r.Lookups++
	default:
		return
	}
	form := formBehind(o, cell, "url")
	url := bare(form.Get("url")).TextOrEmpty()
	d.Method = form.Get("method").TextOrEmpty()
	if d.Scheme, d.Host = originOf(hole.Parse(url)); d.Scheme == "files" || d.Scheme == "engine" {
		_, d.Host, _ = strings.Cut(url, "://")
	}
	for text := range hole.ParseForm(form).Texts() {
		for _, h := range text.Template.Holes() {
			if h.IsCredential() && (text.Mode == hole.AsURL || text.Mode == hole.AsHeader) && !slices.Contains(d.Credentials, h.Source) {
				d.Credentials = append(d.Credentials, h.Source)
			}
		}
	}
	slices.Sort(d.Credentials)
	r.Requests = append(r.Requests, d)
}

func originOf(url hole.Template) (scheme, host string) {
	scheme, host, fixed := url.Origin()
	if !fixed {
		host = anyHost
	}
	return strings.ToLower(scheme), strings.ToLower(host)
}

// readForm adds what a form reads of the state, and what the screen would load or run.
func (r *Reach) readForm(form value.Value) {
	r.WritesState = r.WritesState || slices.ContainsFunc(pathsIn(form), func(path string) bool { return strings.HasPrefix(path, "state.") })
	for text := range hole.ParseForm(form).Texts() {
		if text.Mode == hole.AsImage {
			_, host := originOf(text.Template)
			r.Pages = append(r.Pages, host)
		}
	}
	switch form.Get("kind").TextOrEmpty() {
	case "view":
		r.Views, r.WritesState = append(r.Views, form.Get("digest").TextOrEmpty()), true
	case "notes":
		r.WritesState = true
	case "frame":
		scheme, host := originOf(hole.Parse(bare(form.Get("src")).TextOrEmpty()))
		if scheme == "ui" {
			host = "ui://" + host
		}
		r.Pages = append(r.Pages, host)
	}
}

func (r *Reach) readEffects(effects value.Value) {
	prompts := false
	for form := range effects.Items() {
		effect := bare(form)
		prompts = prompts || !effect.Get("stage").IsZero() || !effect.Get("desk").Get("prompt").IsZero()
		switch {
		case !effect.Get("stage").Get("send").IsZero(), !effect.Get("stage").Get("command").IsZero():
			r.Sends++
		case !effect.Get("run").IsZero():
			r.Starts++
		case !effect.Get("desk").IsZero():
			r.Desks++
		}
	}
	if prompts {
		r.Prompts++
	}
}
