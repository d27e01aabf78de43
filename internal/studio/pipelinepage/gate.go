package pipelinepage

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Gate shows all that a gate asks about, and after that its choices. form binds
// the note, and the field of the answer, to the gate's request.
func Gate(gate *board.Gate, answer string, form func(fields ...g.Node) g.Node, actions g.Node) ui.Page {
	doc := gate.Doc()
	return ui.Page{Title: doc.Title, Section: Path, Assets: assets(), Live: []ui.Topic{ui.StoreChanges}, Body: g.Group{
		ui.Header(ui.Heading{Crumbs: []ui.Link{{Title: "Pipeline", URL: Path}}, Title: doc.Title, Badge: badge(board.Waiting), Actions: actions}),
		h.Div(h.ID("ask-"+gate.Path), h.Class("pipeline"), doc.HTML(), h.Div(h.Class("ballot"), ui.Card("Your decision", form(
			h.Label(h.Strong(g.Text("Note")), h.Textarea(h.ID("note"), h.Name("note"), h.Required(), h.Placeholder("What to change, or to bear in mind"))),
			g.Map(gate.Choices(), func(c board.Choice) g.Node { return choice(c, answer) }),
		)))),
	}}
}

func choice(c board.Choice, field string) g.Node {
	tone := c.Tone.UI()
	if c.Tone == paper.Good {
		tone = ui.Accent
	}
	return h.Div(h.Class("choice"),
		ui.Button(tone, "", c.Title, h.ID("choose-"+c.Label), h.Name(field), h.Value(value.Text(c.Label).String()), g.If(!c.NeedsNote, h.FormNoValidate())),
		h.P(h.Class("muted small"), ui.Text(c.Effect)))
}
