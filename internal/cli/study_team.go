package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A studyHost is the [evidence.Host] of one config, and staffs its entrants.
type studyHost struct {
	*app
	ctx    context.Context
	flags  *jobFlags
	box    *toolbox.Box
	config *document.Document
	keep   fileKeeper

	files    []string // that were read
	projects map[value.Digest]*project
	teams    map[*evidence.Team]*studyTeam
}

// A studyTeam is the crew of a config's executors, or else of the flags.
type studyTeam struct {
	*crew
	scripts  map[string]*script.Responses // by executor
	isLive   bool                         // some answer may be paid for
	folder   string                       // where its commands run
	identity value.Value                  // changes whenever its answers might

	faultsInARow atomic.Int64
}

func (a *app) newStudyHost(ctx context.Context, f *jobFlags, config *document.Document) (*studyHost, error) {
	c, err := a.hire(f)
	if err != nil {
		return nil, err
	}
	keep, kept := a.fileKeeper(ctx, c.box.Secrets), map[string]value.Value{}
	h := &studyHost{app: a, ctx: ctx, flags: f, box: c.box, config: config, projects: map[value.Digest]*project{}, teams: map[*evidence.Team]*studyTeam{}}
	h.files = append(slices.Clone(c.box.Files), config.Name, f.answers.responses, f.answers.executors, f.sources.transports)
	h.keep = func(path string) (_ value.Value, err error) {
		if kept[path].IsZero() {
			h.Reads(path)
			kept[path], err = keep(path)
		}
		return kept[path], err
	}
	return h, nil
}

func (h *studyHost) Reads(path string) { h.files = append(h.files, path) }

func (h *studyHost) Load(manifest string) (*organism.Organism, error) {
	o, p, err := h.load(h.ctx, manifest, h.flags.sources, h.box)
	if err == nil {
		h.files, h.projects[o.Manifest.Digest] = append(h.files, o.Files()...), p
	}
	return o, err
}

func (h *studyHost) Signature(tool string) (value.Value, error) {
	err := h.box.ConnectFor(h.ctx, tool)
	entry, known := h.box.Entry(tool)
	if err == nil && !known {
		err = document.Problem{Message: fmt.Sprintf("there is no tool %q", tool), Hint: document.Suggest(tool, h.box.Names())}
	}
	return entry.Tool.Signature(), err
}

func (h *studyHost) Keep(o *organism.Organism, named value.Value, folder string) (value.Value, error) {
	if !slices.ContainsFunc(o.Arguments(), func(end organism.End) bool { return o.Port(end).Type == organism.File }) {
		return named, nil
	}
	args, err := o.ArgsByName(named)
	if err == nil {
		args, err = h.keep.named(o, args, folder)
	}
	if err != nil {
		return named, err
	}
	for name := range named.Members() {
		end, _ := o.Argument(name) // found above
		named = named.With(name, args.Get(o.Cells[end.Cell].ID).Get(o.Port(end).Name))
	}
	return named, nil
}

// Hire gives each team queues and prices of its own. The tools, and the limits
// of morphogen.yaml's executors, are shared by all.
func (h *studyHost) Hire(written *evidence.Team) error {
	r, err := h.flags.answers.roster(h.box)
	if err != nil {
		return err
	}
	r.Prices = receipt.Prices{}
	t := &studyTeam{crew: &crew{h.flags, h.box, r}, scripts: map[string]*script.Responses{}}
	if t.folder, err = filepath.Abs(filepath.Dir(h.config.Name)); err != nil {
		return err
	}
	answers := h.flags.answers
	identity := config.ProviderURLs()
	if len(written.Executors) == 0 {
		t.isLive = r.IsLive()
		t.folder, _ = os.Getwd() // it only tells cached answers apart
		identity = append(identity, answers.executorCmd, answers.agent, contentOf(answers.responses), contentOf(answers.executors))
	} else {
		r = r.Only(make([]config.Executor, len(written.Executors))...)
		r.Responses, t.roster = nil, r
	}
	for i, w := range written.Executors {
		e, err := h.executor(w, t)
		if err != nil {
			return err
		}
		r.Executors[i], identity = e, append(identity, w.Command, contentOf(w.Responses), h.definitionOf(e.Name))
		if price, known := h.box.Config.Prices[e.Name]; known {
			r.Prices[w.Name] = price
		}
		r.Executors[i].Name = w.Name
	}
	for _, e := range r.Executors {
		if identity = append(identity, e.Name, e.Model, h.definitionOf(e.Name)); e.Model != "" {
			written.Models[e.Name] = e.Model
		}
		h.price(r.Prices, e, t.scripts[e.Name] != nil)
	}
	t.identity, h.teams[written] = value.Text(value.Texts(identity).Digest().String()), t
	return nil
}

// executor returns one under the name that it has in morphogen.yaml, if it is from there.
func (h *studyHost) executor(w evidence.Executor, t *studyTeam) (config.Executor, error) {
	e := config.Executor{Name: w.Name}
	switch {
	case w.Responses != "":
		h.Reads(w.Responses)
		responses, err := readWith(w.Responses, script.Read)
		t.scripts[w.Name], e.Execute = responses, responses.Model
		return e, err
	case w.Command != "":
		t.isLive = true
		e.Execute = command.Command{Name: w.Name, Shell: w.Command, Dir: filepath.Dir(h.config.Name), Secrets: h.box.Secrets, Env: h.box.Env}.Model
		return e, nil
	}
	t.isLive = true
	named := w.Model
	for _, known := range h.box.Config.Executors { // a gateway's own name for a model
		if _, id, _ := strings.Cut(known.Model, "/"); id == w.Model && strings.Contains(id, "/") {
			named = known.Name
		}
	}
	e, err := roster.Named(h.box, named, "")
	execute := e.Execute
	e.Execute = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		answer, err := execute(ctx, r)
		answer.Executor = w.Name
		return answer, err
	}
	return e, err
}

// price lets a budget of money use the config's prices, before those of morphogen.yaml.
func (h *studyHost) price(into receipt.Prices, e config.Executor, isScripted bool) {
	if price, known := h.box.Config.Prices[e.Name]; known || isScripted {
		into[e.Name] = price
	}
	for _, key := range []string{e.Name, e.Model} {
		if n := h.config.Root().Get("prices").Get(key); !n.Missing() {
			into[e.Name] = receipt.ReadPrice(n, new(document.Checker)) // the config's reader reports its problems
		}
	}
}

// definitionOf leaves out what may be changed before a study goes on, since it changes no answer.
func (h *studyHost) definitionOf(executor string) string {
	definition := h.box.Config.Powers().Get("executors").Get(executor)
	for _, key := range []string{"price", "maxInFlight", "requestsPerMinute"} {
		if definition.Kind() == value.KindObject {
			definition = definition.With(key, value.Value{})
		}
	}
	return definition.String()
}

func contentOf(path string) string {
	text, _ := os.ReadFile(path) // whoever needs the file reports its faults
	return value.Sum(text).String()
}

// A post is a job for the trials of one entrant.
type post struct {
	*job
	team     *studyTeam
	lane     string
	isFree   bool // to run it again costs nothing and changes nothing, so it needs no journal
	identity value.Value
}

// post finds out all that can be known to be wrong with an entrant before it makes a call.
func (h *studyHost) post(e *evidence.Entrant) (*post, error) {
	t, p := h.teams[e.Team], h.projects[e.Manifest]
	if p == nil { // a proposal, which may look for nothing
		p = &project{findForSpawn: organism.FirstOf()}
	}
	if cell := t.roster.Unanswered(e.Organism); cell != nil {
		return nil, fmt.Errorf("%s: %s calls a model, and nothing would answer; give it executors, --model or --responses", e.ID, cell.ID)
	}
	j, err := h.staff(h.ctx, t.crew, e.Organism, p)
	if err == nil {
		err = errors.Join(h.govern(h.ctx, t.crew, j), h.furnish(h.ctx, j))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.ID, err)
	}
	posted := &post{job: j, team: t, isFree: !t.isLive && len(j.host.Tools) == 0}
	for cell := range e.Organism.AllCells() {
		if cell.Kind == organism.KindGate || cell.Kind == organism.KindSpawn || cell.Kind == organism.KindSlot {
			posted.isFree = false
		}
	}
	if len(t.scripts) > 0 {
		t.script(&j.host)
	}
	hasQueues := t.roster.Responses != nil && t.roster.Responses.HasQueues()
	for _, responses := range t.scripts {
		hasQueues = hasQueues || responses.HasQueues()
	}
	if hasQueues {
		posted.lane = e.Team.Name
	}
	if hasQueues || posted.isFree {
		j.host.Concurrency = 1
	}
	posted.identity = value.List(t.identity, value.Text(e.Manifest.String()), value.Texts([]string{j.organism.Signatures().String(), j.host.Budgets.String()}))
	return posted, nil
}

// script has a team's scripted executors answer gates too, and keeps their queues in step with a journal.
func (t *studyTeam) script(host *scheduler.Host) {
	scriptFor := func(r *scheduler.Request) *script.Responses {
		if r.Kind == receipt.KindModel {
			return t.scripts[t.roster.Pick(r).Name]
		}
		for _, e := range t.roster.Executors {
			if responses := t.scripts[e.Name]; responses != nil && r.Kind.IsDecision() && responses.Covers(r) {
				return responses
			}
		}
		return nil
	}
	otherwise := host.Gate
	host.Gate = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if responses := scriptFor(r); responses != nil {
			return responses.Gate(ctx, r)
		}
		return otherwise(ctx, r)
	}
	host.Recalled = func(r *scheduler.Request, answer scheduler.Answer) {
		if responses := scriptFor(r); responses != nil && answer.Status == "" && answer.Executor == view.Scripted {
			responses.Skip(r)
		}
	}
}
