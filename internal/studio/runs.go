package studio

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

const runsPerPage = 50

// A runFilter is the query of the list's URL.
type runFilter struct {
	text    string
	outcome receipt.Outcome
	before  string
}

func (f runFilter) url() string {
	query := url.Values{}
	for key, v := range map[string]string{"q": f.text, "outcome": string(f.outcome), "before": f.before} {
		if v != "" {
			query.Set(key, v)
		}
	}
	return (&url.URL{Path: "/runs", RawQuery: query.Encode()}).String()
}

func (s *Server) runsPage(r *http.Request) (ui.Page, error) {
	filter := runFilter{strings.TrimSpace(r.FormValue("q")), receipt.Outcome(r.FormValue("outcome")), r.FormValue("before")}
	runs, err := s.search(r.Context(), store.Search{Text: filter.text, Outcome: filter.outcome, Before: filter.before, Limit: runsPerPage + 1})
	if err != nil {
		return ui.Page{}, err
	}
	body := g.Group{ui.Header(ui.Heading{Title: "Runs"})}
	if len(runs) == 0 && filter == (runFilter{}) {
		body = append(body, ui.Card("", ui.Empty("activity", "No runs yet",
			h.P(g.Text("A run shows here as soon as it starts, from this page or from a terminal.")),
			ui.LinkButton(ui.Accent, "play", "Run an organism", "/organisms"))))
	} else {
		body = append(body, runsToolbar(filter), runsCard(runs[:min(len(runs), runsPerPage)]), runsPager(filter, runs))
	}
	live := []ui.Topic{ui.StoreChanges}
	if slices.ContainsFunc(runs, func(run store.Run) bool { return run.Outcome == store.Running }) {
		live = append(live, ui.Seconds)
	}
	return ui.Page{
		Title: "Runs", Section: "/runs", Body: body, Live: live,
		Assets: assets("runs.css", "runs.js"),
	}, nil
}

// search goes by the outcomes that people see. The store says "running" also of
// a run that was killed, and of one whose process waits at a gate.
func (s *Server) search(ctx context.Context, query store.Search) ([]store.Run, error) {
	seen, err := s.outcomesOfRunning(ctx)
	if err != nil {
		return nil, err
	}
	wanted := query.Outcome
	if wanted == store.Running {
		query.Outcome, query.IDs = "", []string{}
	}
	for id, outcome := range seen {
		if outcome == wanted {
			query.IDs = append(query.IDs, id)
		}
	}
	runs, err := s.Store.Search(ctx, query)
	for i, run := range runs {
		if outcome, ok := seen[run.ID]; ok && run.Outcome == store.Running {
			runs[i].Outcome = outcome
		}
	}
	return runs, err
}

func (s *Server) outcomesOfRunning(ctx context.Context) (map[string]receipt.Outcome, error) {
	outcomes := map[string]receipt.Outcome{}
	waits, _ := s.waitsWhere(ctx, func(run store.Run) bool { // a run that cannot be replayed is still listed
		if run.Outcome == store.Running {
			outcomes[run.ID] = snapshot.Outcome(run.Outcome, s.Store.IsOwned(run.ID), false)
		}
		return outcomes[run.ID] == store.Running
	})
	for _, w := range waits {
		outcomes[w.Run.ID] = receipt.Waiting
	}
	return outcomes, ctx.Err()
}

func runsToolbar(f runFilter) g.Node {
	outcomes := []receipt.Outcome{"", store.Running, receipt.Waiting, receipt.Complete, receipt.Failed, receipt.Stuck, store.Killed, store.Cancelled, store.Redone}
	return h.Div(h.ID("toolbar"), h.Class("row"),
		h.Form(h.Class("search"), h.Role("search"), h.Action("/runs"), ui.Swap(), ui.Icon("search"),
			h.Input(h.ID("search"), h.Type("search"), h.Name("q"), h.Value(f.text), h.AutoComplete("off"), ui.Key("/"),
				h.Placeholder("Search by name, id or digest"), h.Aria("label", "Search the runs")),
			h.Kbd(h.Class("roomy"), h.Aria("hidden", "true"), g.Text("/")),
			ui.Hidden("outcome", string(f.outcome)),
		),
		h.Nav(h.Class("segments"), h.Aria("label", "Outcome"), g.Map(outcomes, func(outcome receipt.Outcome) g.Node {
			label := "all"
			if outcome != "" {
				label = string(outcome)
			}
			return h.A(h.Href(runFilter{text: f.text, outcome: outcome}.url()), ui.Swap(), g.If(outcome == f.outcome, h.Aria("current", "true")), g.Text(label))
		})),
		h.Form(h.ID("compare"), h.Action("/compare"), h.Data("keep", ""), ui.Hidden("a", ""), ui.Hidden("b", ""),
			ui.Button(ui.Plain, "columns", "Compare", h.Disabled(), h.Title("Tick two runs to compare them"))),
	)
}

func runsCard(runs []store.Run) g.Node {
	if len(runs) == 0 {
		return ui.Card("", ui.Empty("search", "No runs match", ui.LinkButton(ui.Plain, "", "Show all runs", "/runs", ui.Swap())))
	}
	figure := func(title, class string) g.Node { return h.Th(h.Class("figure "+class), g.Text(title)) }
	return ui.Card("", h.Table(h.ID("runs"), h.Class("table runs"),
		h.THead(h.Tr(
			h.Th(h.Class("tick"), h.Span(h.Class("unseen"), g.Text("Compare"))), h.Th(g.Text("Organism")), h.Th(g.Text("Outcome")), h.Th(g.Text("Started")),
			figure("Took", ""), figure("Calls", "extra"), figure("Tokens", "extra"), figure("Cost", ""),
		)),
		h.TBody(g.Map(runs, runRow)),
	))
}

func runRow(run store.Run) g.Node {
	took, isTimed := run.Elapsed, !run.Digest.IsZero()
	if run.Outcome == store.Running && !isTimed {
		took, isTimed = time.Since(run.Started), true
	}
	figure := func(class string, known bool, content g.Node) g.Node {
		if !known {
			class, content = class+" none", ui.None()
		}
		return h.Td(h.Class("figure "+class), content)
	}
	return h.Tr(h.ID("run-"+run.ID),
		h.Td(h.Class("tick"), h.Label(h.Input(h.Type("checkbox"), h.Value(run.ID), h.Aria("label", "Compare "+run.ID)))),
		h.Td(h.Class("name"), h.A(h.Href(ui.RunURL(run.ID)), h.Data("row", ""),
			h.Span(h.Class("clip"), ui.Text(titleOf(run))), h.Span(h.Class("mono muted"), ui.Text(run.ID)),
			g.If(run.Parent != "", ui.Tag("redo")))),
		h.Td(h.Class("outcome"), ui.Status(run.Outcome)),
		h.Td(h.Class("started muted"), ui.Time(run.Started)),
		figure("took", isTimed, ui.Duration(took)),
		figure("extra", run.Work.AgentCalls > 0, ui.Number(run.Work.AgentCalls)),
		figure("extra", run.Work.Tokens > 0, ui.Number(run.Work.Tokens)),
		figure("cost", run.Work.Cost > 0, ui.Dollars(run.Work.Cost)),
	)
}

func titleOf(run store.Run) string {
	if run.Title == "" {
		return "Untitled"
	}
	return run.Title
}

// runsPager takes the runs of a page, and one more if there are more.
func runsPager(f runFilter, runs []store.Run) g.Node {
	var links g.Group
	if f.before != "" {
		links = append(links, ui.LinkButton(ui.Plain, "chevron-left", "Newest", runFilter{text: f.text, outcome: f.outcome}.url(), ui.Key("[")))
	}
	if len(runs) > runsPerPage {
		older := runFilter{f.text, f.outcome, runs[runsPerPage-1].ID}
		links = append(links, ui.LinkButton(ui.Plain, "chevron-right", "Older", older.url(), ui.Key("]")))
	}
	return g.If(len(links) > 0, h.Nav(h.ID("pager"), h.Class("row pager"), h.Aria("label", "Pages"), links))
}

func (s *Server) redo(r *http.Request) (string, error) {
	from, err := s.Store.FindRun(r.Context(), r.PathValue("id"))
	if err != nil {
		return "", err
	}
	manifest := r.PostFormValue("manifest")
	if manifest != "" {
		if manifest, err = s.project.locate(manifest); err != nil {
			return "", err
		}
	}
	run, err := s.Launcher.Redo(r.Context(), from.ID, manifest, r.PostFormValue("cell"))
	return ui.RunURL(run), err
}

func (s *Server) resume(r *http.Request) (string, error) {
	run, err := s.Store.FindRun(r.Context(), r.PathValue("id"))
	if err != nil {
		return "", err
	}
	return ui.RunURL(run.ID), s.Launcher.Resume(r.Context(), run.ID)
}
