package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func organismURL(manifest string) string {
	return (&url.URL{Path: "/organisms/" + manifest}).EscapedPath()
}

// inspect loads manifests, and watches all the files that they were made from.
func (s *Server) inspect(r *http.Request, manifests ...string) []Inspection {
	s.project.watch(manifests...)
	found := s.Launcher.Inspect(r.Context(), manifests...)
	for _, one := range found {
		s.project.watch(one.Files...)
		for _, problem := range problemsOf(one.Err) {
			s.project.watch(problem.File)
		}
	}
	return found
}

func problemsOf(err error) document.Problems {
	if problems, ok := errors.AsType[document.Problems](err); ok || err == nil {
		return problems
	}
	if problem, ok := errors.AsType[document.Problem](err); ok {
		return document.Problems{problem}
	}
	return document.Problems{{Message: err.Error()}}
}

func (i Inspection) title(manifest string) string {
	name, _ := organism.IsManifestName(path.Base(manifest))
	if i.Organism == nil {
		return name
	}
	return cmp.Or(organism.Title(i.Organism.Manifest.Value), name)
}

func (i Inspection) note() string {
	if i.Organism == nil {
		return ""
	}
	return i.Organism.Manifest.Value.Get("note").TextOrEmpty()
}

func (i Inspection) badge() g.Node {
	switch {
	case i.Organism == nil:
		return ui.Badge(ui.Bad, "circle-x", view.Count(len(problemsOf(i.Err)), "problem"))
	case i.Err != nil:
		return ui.Badge(ui.Warn, "lock", "cannot run yet")
	}
	return nil
}

func (s *Server) organismsPage(r *http.Request) (ui.Page, error) {
	manifests, whole := s.project.manifests()
	var cards g.Group
	for i, found := range s.inspect(r, manifests...) {
		cards = append(cards, organismCard(manifests[i], found))
	}
	content := h.Div(h.ID("organisms"), h.Class("tiles"), cards)
	if len(cards) == 0 {
		content = ui.Card("", ui.Empty("workflow", "No organisms here",
			h.P(g.Text("A file named NAME.morphogen.yaml or .json, in this folder or below it, shows here when you save it. To start with an example:")),
			ui.Command("morphogen init")))
	}
	return ui.Page{
		Title: "Organisms", Section: "/organisms", Assets: assets("organisms.css"), Live: []ui.Topic{ui.FileChanges},
		Body: g.Group{
			ui.Header(ui.Heading{Title: "Organisms"}),
			g.If(!whole, ui.Notice(ui.Warn, g.Textf("This folder has over %d files, and the rest were not searched. Start the studio in a project's own folder.", maxProjectEntries))),
			content,
		},
	}, nil
}

func organismCard(manifest string, found Inspection) g.Node {
	var size g.Node
	about := found.note()
	if found.Organism != nil {
		size = h.Span(h.Class("size"), g.Text(view.Count(len(found.Organism.Cells), "cell")))
	} else {
		about = ui.Sentence(problemsOf(found.Err)[0].Message)
	}
	return h.A(h.Class("card tile"), h.Href(organismURL(manifest)), h.Data("row", ""),
		h.Div(h.Class("row"), h.H2(h.Class("grow"), ui.Text(found.title(manifest))), found.badge()),
		h.P(h.Class("muted"), ui.Text(about)),
		h.Footer(h.Class("muted small"), h.Span(h.Class("grow clip mono"), ui.Text(manifest)), size))
}

func (s *Server) organismPage(r *http.Request) (ui.Page, error) {
	name := r.PathValue("manifest")
	manifest, err := s.project.locate(name)
	if err != nil {
		return ui.Page{}, err
	}
	found := s.inspect(r, manifest)[0]
	var content g.Node
	if found.Organism == nil {
		content = ui.Card("", h.ID("problems"), g.Map(problemsOf(found.Err), s.problemView))
	} else if content, err = s.organismView(r, name, found); err != nil {
		return ui.Page{}, err
	}
	return ui.Page{
		Title: found.title(name), Section: "/organisms", Live: []ui.Topic{ui.FileChanges}, Wide: true,
		Assets: append(diagram.Assets(), assets("field.css", "subject.css", "organisms.css", "organism.js")...),
		Body: g.Group{
			ui.Header(ui.Heading{
				Crumbs: []ui.Link{{Title: "Organisms", URL: "/organisms"}}, Title: found.title(name), Badge: found.badge(),
				Subtitle: ui.Text(found.note()), Actions: h.Span(h.Class("mono muted"), ui.Text(name)),
			}),
			// While a save is broken, what was typed in the form waits out of sight.
			g.If(found.Organism == nil, h.Div(h.ID("organism"), g.Attr("hidden"), h.Data("shelve", ""))),
			content,
		},
	}, nil
}

func (s *Server) organismView(r *http.Request, name string, found Inspection) (g.Node, error) {
	o := found.Organism
	graph, err := diagram.New(view.GraphOf(o), nil).Figure(diagram.Figure{ID: "graph"})
	if err != nil {
		return nil, err
	}
	runs, err := s.runsOf(r.Context(), o)
	if err != nil {
		return nil, err
	}
	shape := o.Bounds()
	facts := ui.Facts(
		ui.Fact("Cells", ui.Number(len(o.Cells))),
		ui.Fact("Most calls", ui.Number(min(shape.AgentCalls, o.Budgets.Allowance.Calls))),
		ui.Fact("Most steps", ui.Number(min(shape.Steps, o.Budgets.MaxSteps))),
	)
	return h.Div(h.ID("organism"), h.Class("bench"),
		h.Section(h.Class("card drawing"), h.Aria("label", "Graph"), graph, facts),
		h.Div(h.Class("stack"), cellCard(name, o, r.FormValue("cell"), runs),
			h.Div(h.ID("launch"), ui.Card("Start a run", s.startForm(r, name, found))), recentRuns(name, o, runs)),
	), nil
}

// problemView quotes the line at fault, if that is in the project.
func (s *Server) problemView(p document.Problem) g.Node {
	var place, quote g.Node
	if p.Line > 0 {
		place = h.Div(h.Class("mono muted"), ui.Text(fmt.Sprintf("%s:%d:%d %s", p.File, p.Line, p.Column, p.Path)))
		if line := s.project.line(p.File, p.Line); p.Column > 0 && p.Column <= len(line) {
			const reach = 80
			before, after := line[max(0, p.Column-1-reach):p.Column-1], line[p.Column-1:min(len(line), p.Column+reach)]
			end := strings.IndexAny(string(after)+" ", " ,]}")
			quote = h.Pre(h.Class("code"), ui.Text(strings.TrimLeft(string(before), " \t")), h.Mark(ui.Text(string(after)[:end])), ui.Text(string(after)[end:]))
		}
	}
	return h.Div(h.Class("problem"), ui.Icon("circle-x"), h.Div(h.Class("grow"),
		h.P(h.Class("strong"), ui.Text(p.Message)), g.If(p.Hint != "", h.P(ui.Text(p.Hint))), place, quote))
}

// runsOf lists the newest runs of an organism, or of any with its name.
func (s *Server) runsOf(ctx context.Context, o *organism.Organism) ([]store.Run, error) {
	const most, among = 5, 5000 // a search of every run would slow each redraw
	title := organism.Title(o.Manifest.Value)
	runs, err := s.search(ctx, store.Search{Text: title, Among: among, Limit: runsPerPage})
	runs = slices.DeleteFunc(runs, func(run store.Run) bool {
		return run.Manifest != o.Manifest.Digest && (title == "" || run.Title != title)
	})
	return runs[:min(most, len(runs))], err
}

func redoForm(run store.Run, manifest, cell string, button g.Node) g.Node {
	return ui.Form(ui.RunURL(run.ID)+"/redo", ui.Hidden("manifest", manifest), ui.Hidden("cell", cell), button)
}

// recentRuns offers to redo, with the file as it is now, those that an earlier version made.
func recentRuns(name string, o *organism.Organism, runs []store.Run) g.Node {
	redo := ui.Button(ui.Plain, "rotate-ccw", "Redo", h.Title("Run this version, and reuse each answer whose request has not changed"))
	return g.If(len(runs) > 0, ui.Card("Recent runs", g.Map(runs, func(run store.Run) g.Node {
		return h.Div(h.ID("run-"+run.ID), h.Class("row recent"), h.A(h.Class("grow"), h.Href(ui.RunURL(run.ID)), ui.Time(run.Started)),
			g.If(run.Manifest != o.Manifest.Digest, redoForm(run, name, "", redo)), ui.Status(run.Outcome))
	})))
}

// cellAt follows a path of ids. whole is the cell to redo for it, since no path
// names all the rounds or items of an inner cell.
func cellAt(o *organism.Organism, path string) (cell *organism.Cell, whole string) {
	isPlain := true
	for id := range strings.SplitSeq(path, "/") {
		if cell != nil {
			if cell.Child == nil {
				return nil, ""
			}
			o, isPlain = cell.Child.Organism, isPlain && cell.Kind == organism.KindOrganism
		}
		i := slices.IndexFunc(o.Cells, func(c organism.Cell) bool { return c.ID == id })
		if i < 0 {
			return nil, ""
		}
		if cell = &o.Cells[i]; isPlain {
			whole += "/" + id
		}
	}
	return cell, whole[1:]
}

func cellCard(name string, o *organism.Organism, path string, runs []store.Run) g.Node {
	cell, whole := cellAt(o, path)
	if cell == nil {
		return nil
	}
	part := func(title string, content g.Node) g.Node {
		return h.Section(h.Class("input"), h.H2(g.Text(title)), content)
	}
	ports := func(title string, ports []organism.Port) g.Node {
		return g.If(len(ports) > 0, part(title, h.Dl(h.Class("pairs"), g.Map(ports, func(port organism.Port) g.Node {
			return g.Group{h.Dt(h.Class("mono"), ui.Text(port.Name)), h.Dd(ui.Text(view.Describe(&port)))}
		}))))
	}
	return h.Div(h.ID("cell"), ui.Card("",
		h.Div(h.Class("row"), h.H2(h.Class("mono"), ui.Text(path)), ui.Tag(string(cell.Kind)), h.Span(h.Class("grow")),
			h.A(h.Class("icon-button"), h.Href(organismURL(name)), ui.Swap(), ui.Key("Escape"), h.Aria("label", "Close"), ui.Icon("x"))),
		g.Iff(cell.Model != nil, func() g.Node { return part("Prompt", ui.Value(value.Text(cell.Model.Prompt))) }),
		ports("Inputs", cell.Inputs), ports("Outputs", cell.Outputs),
		g.Iff(len(runs) > 0, func() g.Node {
			return redoForm(runs[0], name, whole, h.Div(h.Class("field"), ui.Button(ui.Plain, "rotate-ccw", "Redo from here"),
				h.P(h.Class("muted small"), g.Text("Asks "), h.Code(ui.Text(whole)), g.Text(" again, writes included, and reuses what it can of the last run."))))
		}),
	))
}
