package studio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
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
		Title: "Organisms", Section: "/organisms", Assets: []ui.Asset{pagesStyle()}, Live: []ui.Topic{ui.FileChanges},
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
		about = problemsOf(found.Err)[0].Message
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
		Assets: []ui.Asset{pagesStyle(), {Name: "graph.css", Text: diagram.CSS}, {Name: "graph.js", Text: diagram.JS}},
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
	runs, err := s.search(r.Context(), runFilter{text: organism.Title(o.Manifest.Value)}, runsPerPage)
	if err != nil {
		return nil, err
	}
	shape := o.Bounds()
	facts := ui.Facts(
		ui.Fact("Cells", ui.Number(len(o.Cells))),
		ui.Fact("Most model calls", ui.Number(min(shape.AgentCalls, o.Budgets.Allowance.Calls))),
		ui.Fact("Most steps", ui.Number(min(shape.Steps, o.Budgets.MaxSteps))),
	)
	return h.Div(h.ID("organism"), h.Class("bench"),
		h.Section(h.Class("card drawing"), h.Aria("label", "Graph"), graph, facts),
		h.Div(h.Class("stack"), ui.Card("Start a run", s.startForm(r, name, found)), recentRuns(name, o, runs)),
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

// argumentFields start from the file of arguments beside the manifest, if it has one that fits.
func (s *Server) argumentFields(r *http.Request, manifest string, o *organism.Organism) []field {
	var sample value.Value
	name, _ := organism.IsManifestName(manifest)
	s.project.watch(name + ".args.json")
	if doc, err := document.Read(filepath.Join(s.Folder, name+".args.json")); err == nil && o.CheckArgs(doc.Root()) == nil {
		sample = doc.Root().Value
	}
	var fields []field
	for _, end := range o.Arguments() {
		port := o.Port(end)
		start := sample.Get(o.Cells[end.Cell].ID).Get(port.Name)
		if port.Type == organism.File {
			start = value.Value{}
		}
		fields = append(fields, portField(o.ArgumentName(end), port, start, wantsJSON(r)))
	}
	return fields
}

func (s *Server) startForm(r *http.Request, name string, found Inspection) g.Node {
	fields := s.argumentFields(r, name, found.Organism)
	return ui.Form(organismURL(name), h.Div(h.Class("stack"),
		h.Div(h.ID("arguments"), h.Class("stack arguments"), g.Map(fields, field.html),
			g.If(len(fields) == 0, h.P(h.Class("muted"), g.Text("It takes no arguments.")))),
		g.Iff(found.Err != nil, func() g.Node { return ui.Notice(ui.Bad, ui.Text(found.Err.Error())) }),
		g.Map(found.Warnings, func(warning string) g.Node { return ui.Notice(ui.Warn, ui.Text(warning)) }),
		h.Div(h.ID("go"), h.Class("row"), ui.Button(ui.Accent, "play", "Run", h.ID("start")), jsonSwitch(r, fields...)),
	))
}

// recentRuns offers to redo, with the file as it is now, those that an earlier version made.
func recentRuns(name string, o *organism.Organism, candidates []store.Run) g.Node {
	const most = 5
	var rows g.Group
	for _, run := range candidates {
		isCurrent := run.Manifest == o.Manifest.Digest
		if len(rows) < most && (isCurrent || run.Title != "" && run.Title == organism.Title(o.Manifest.Value)) {
			rows = append(rows, h.Div(h.ID("run-"+run.ID), h.Class("row recent"), ui.Status(run.Outcome), h.A(h.Class("grow"), h.Href(ui.RunURL(run.ID)), ui.Time(run.Started)),
				g.If(!isCurrent, ui.Form(ui.RunURL(run.ID)+"/redo", ui.Hidden("manifest", name),
					ui.Button(ui.Plain, "rotate-ccw", "Redo", h.Title("Run this version, and reuse each answer whose request has not changed"))))))
		}
	}
	return g.If(len(rows) > 0, ui.Card("Recent runs", rows))
}

func (s *Server) start(r *http.Request) (string, error) {
	manifest, err := s.project.locate(r.PathValue("manifest"))
	if err != nil {
		return "", err
	}
	found := s.Launcher.Inspect(r.Context(), manifest)[0]
	if found.Err != nil {
		return "", found.Err
	}
	uploads, err := os.MkdirTemp("", "morphogen-uploads-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(uploads)
	o, args, files := found.Organism, value.Object(), map[string]string{}
	for i, f := range s.argumentFields(r, manifest, o) {
		end := o.Arguments()[i]
		if f.widget == fileWidget {
			if _, upload, err := r.FormFile(f.name); err == nil {
				if files[f.label], err = save(upload, uploads); err != nil {
					return "", f.blame(err)
				}
			} else if f.required {
				return "", f.blame(errors.New("choose a file"))
			}
			continue
		}
		v, err := f.readWhole(r.PostForm)
		if err != nil {
			return "", err
		} else if v.IsZero() {
			continue
		}
		if failure := o.Port(end).Check("argument", v); failure != nil { // which would otherwise cost a failed run
			return "", fieldError{f.name, errors.New(failure.Message)}
		}
		args = o.SetArgument(args, end, v)
	}
	run, err := s.Launcher.Start(r.Context(), manifest, args, files)
	return ui.RunURL(run), err
}

// save writes an upload under its own name, somewhere below a folder.
func save(upload *multipart.FileHeader, below string) (path string, err error) {
	content, err := upload.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(below, "")
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, filepath.Base(upload.Filename))
	return path, os.WriteFile(path, data, 0o600)
}
