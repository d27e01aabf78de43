package board

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// A Run is what the store knows, and the receipt does not.
type Run struct {
	ID     string
	IsLive bool // some process is driving it
}

// Replay returns the state of a receipt, of a finished run or of one as it stands.
func Replay(r *receipt.Receipt, run Run) (*State, error) {
	record := NewRecord(r.Prices())
	if err := replay.Observe(r, verify.Observer{Cell: record.Cell}); err != nil {
		return nil, err
	}
	for i := range r.Effects {
		record.Effect(&r.Effects[i])
	}
	record.state.Failure = r.Failure
	return record.State(run), nil
}

// A Record folds a run's cells and effects into its state. A live run feeds it as
// it goes, and a replay all at once; whichever order tasks end in, they agree.
type Record struct {
	prices receipt.Prices

	mu      sync.Mutex
	state   State
	open    map[string]*organism.Cell // the agents and tools at work, by path
	tools   map[string]string         // what each of those agents called last
	changes map[string]pipeline.Change
	listen  func(News)
	retells bool // the machine has started over, and has had no new answer since
}

// NewRecord returns that of a run in which nothing has happened yet.
func NewRecord(prices receipt.Prices) *Record {
	return &Record{prices: prices, state: *NoRun(), open: map[string]*organism.Cell{}, tools: map[string]string{}, changes: map[string]pipeline.Change{}}
}

// State returns a copy of the state so far.
func (r *Record) State(run Run) *State {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	s.Run, s.Status = run.ID, statusOf(&s, run)
	s.Tasks, s.Phases, s.Decisions = slices.Clone(s.Tasks), slices.Clone(s.Phases), slices.Clone(s.Decisions)
	s.Changes = slices.SortedFunc(maps.Values(r.changes), func(a, b pipeline.Change) int { return strings.Compare(a.Path, b.Path) })
	if s.Status == Shipped && s.Release != nil { // only then are the version and changelog on the branch
		s.Changes = s.Release.Changes
	}
	if s.Phase == pipeline.PlanPhase && s.decided(specGate, "approve") { // the run may stop before the work's first call
		s.Phase = pipeline.WorkPhase
	}
	reached := slices.Index(pipeline.Phases, s.Phase)
	for i := range s.Phases {
		phase := &s.Phases[i]
		if phase.Team = slices.Clone(phase.Team); i < reached || s.Status == Shipped {
			phase.Status = Done
		} else if i == reached {
			phase.Status = s.Status
		}
	}
	if s.Status != Running {
		return &s
	}
	for _, path := range slices.Sorted(maps.Keys(r.open)) {
		cell, agent := r.open[path], Agent{Path: path, LastTool: r.tools[path]}
		if t, isMerge := taskAt(s.Tasks, path); t != nil {
			if agent.Task, t.Step = t.Task.ID, cell.ID; isMerge {
				t.Step = "merge"
			}
		}
		if cell.Kind == organism.KindAgent {
			agent.Role = roleOf(cell)
			s.Agents = append(s.Agents, agent)
		}
	}
	return &s
}

func statusOf(s *State, run Run) Status {
	switch {
	case s.Failure != nil:
		return Failed
	case s.Outcome != nil && s.Outcome.Status == pipeline.Shipped:
		return Shipped
	case s.Outcome != nil:
		return Aborted
	case s.Gate != nil:
		return Waiting
	case run.IsLive:
		return Running
	}
	return Paused
}

func roleOf(cell *organism.Cell) string { return cmp.Or(cell.Model.Route.Preset, cell.ID) }

// taskAt returns the task that a cell works on, or nil.
func taskAt(tasks []Task, path string) (_ *Task, isMerge bool) {
	_, inside, _ := strings.Cut(path, "/tasks/")
	name, rest, _ := strings.Cut(inside, "/")
	if !strings.HasPrefix(rest, "attempts/") { // a task may be called MERGE-01
		name, isMerge = strings.CutPrefix(name, "merge-")
	}
	return taskNamed(tasks, name), isMerge
}

func taskNamed(tasks []Task, id string) *Task {
	if i := slices.IndexFunc(tasks, func(t Task) bool { return strings.EqualFold(t.Task.ID, id) }); i >= 0 {
		return &tasks[i]
	}
	return nil
}

// Cell takes in that a cell has started or settled.
func (r *Record) Cell(e scheduler.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e.Status {
	case receipt.StatusSkipped:
	case "":
		r.start(e)
	default:
		r.settle(e)
	}
}

func (r *Record) phase(name pipeline.Phase) *Phase {
	if i := slices.Index(pipeline.Phases, name); i >= 0 {
		return &r.state.Phases[i]
	}
	return nil
}

// forgetCells is for a machine that starts over. Its answers are not told again.
func (r *Record) forgetCells() {
	before := r.state
	r.state, r.retells = *NoRun(), before.Phase != ""
	r.state.Decisions, r.state.Spent, r.state.Scripted = before.Decisions, before.Spent, before.Scripted
	for i, phase := range before.Phases {
		r.state.Phases[i].Spent = phase.Spent
	}
	clear(r.open)
	clear(r.changes)
}

func (r *Record) start(e scheduler.Event) {
	if e.Path == "start" {
		r.forgetCells()
	}
	if e.Cell.Model == nil && e.Cell.Tool == nil {
		return // a phase begins when it does something
	}
	phase := r.phase(pipeline.PhaseOf(e.Path))
	if round := roundOf(e.Path); phase != nil && (phase.Name != r.state.Phase || phase.Round != round) {
		r.state.Phase, phase.Round, phase.Team = phase.Name, round, nil
		r.tellPhase()
	}
	if e.Cell.Kind == organism.KindGate {
		r.state.Gate = gateAt(e.Path, e.Cell.Model, value.Object(e.Inputs...))
		return
	}
	if r.open[e.Path] = e.Cell; e.Cell.Kind == organism.KindAgent && phase != nil && phase.Name != pipeline.WorkPhase {
		phase.Team = append(phase.Team, Agent{Path: e.Path, Role: roleOf(e.Cell)})
	}
}

// roundOf counts from 1 the round of the root's cell that holds a path.
func roundOf(path string) int {
	_, inside, _ := strings.Cut(path, "/r")
	digits, _, _ := strings.Cut(inside, "/")
	round, _ := strconv.Atoi(digits)
	return round + 1
}

func (r *Record) settle(e scheduler.Event) {
	s, phase := &r.state, pipeline.PhaseOf(e.Path)
	delete(r.open, e.Path)
	if delete(r.tools, e.Path); s.Gate != nil && s.Gate.Path == e.Path {
		s.Gate = nil
	}
	if in := r.phase(phase); in != nil {
		if i := slices.IndexFunc(in.Team, func(a Agent) bool { return a.Path == e.Path }); i >= 0 {
			in.Team[i].Status = e.Status
			r.tellTurn(in.Team[i], e.Failure)
		}
	}
	if e.Status != receipt.StatusCommitted {
		return
	}
	port := func(name string) value.Value {
		if i := slices.IndexFunc(e.Outputs, func(m value.Member) bool { return m.Name == name }); i >= 0 {
			return e.Outputs[i].Value
		}
		return value.Value{}
	}
	switch id := e.Cell.ID; {
	case strings.Contains(e.Path, "/tasks/"):
		if id == "result" {
			r.noteResult(read[pipeline.Progress](port("out")))
		}
	case e.Path == "start":
		s.Idea = port("idea").TextOrEmpty()
		s.Project = *cmp.Or(read[pipeline.Project](port("project")), &s.Project)
	case e.Path == "outcome":
		s.Outcome = read[pipeline.Outcome](port("out"))
	case e.Path == "ledger":
		r.noteLedger(read[pipeline.Ledger](port("out")))
	case phase == pipeline.SparkPhase && id == "prd":
		s.PRD = read[pipeline.PRD](port("out"))
	case phase == pipeline.PlanPhase && id == "final":
		s.Plan, s.PlanProblems = read[pipeline.Plan](port("plan")), *cmp.Or(read[[]string](port("problems")), new([]string))
	case phase == pipeline.ReviewPhase && id == "diff":
		r.noteChanges(read[[]pipeline.Change](port("changes")))
	case phase == pipeline.ReviewPhase && id == "lead":
		s.Review = read[pipeline.Review](port("out"))
		r.tellReview()
	case phase == pipeline.ShipPhase && id == "release":
		s.Release = read[pipeline.Release](port("out"))
	case e.Cell.Child != nil && (phase == pipeline.WorkPhase || phase == pipeline.ReviewPhase):
		r.noteLedger(read[pipeline.Ledger](port("ledger")))
	}
}

// read returns nil for a value of another shape, as edited manifests may give.
func read[T any](v value.Value) *T {
	if v.IsZero() || v.Kind() == value.KindNull {
		return nil
	}
	decoded, err := value.To[T](v)
	if err != nil {
		return nil
	}
	return &decoded
}

func (r *Record) noteLedger(ledger *pipeline.Ledger) {
	if ledger == nil {
		return
	}
	r.state.Tasks, r.state.Scope = make([]Task, len(ledger.Tasks)), ledger.Scope
	for i, progress := range ledger.Tasks {
		r.state.Tasks[i].Progress = progress
	}
}

func (r *Record) noteResult(result *pipeline.Progress) {
	if result == nil {
		return
	}
	t := taskNamed(r.state.Tasks, result.Task.ID)
	if t == nil {
		return
	}
	r.tellResult(t.Progress, *result)
	if result.Status == pipeline.Done && t.Status != pipeline.Done {
		for _, c := range result.Changes { // until the review takes the whole diff
			before := r.changes[c.Path]
			r.changes[c.Path] = pipeline.Change{Path: c.Path, Added: before.Added + c.Added, Deleted: before.Deleted + c.Deleted}
		}
	}
	t.Progress = *result
}

func (r *Record) noteChanges(sinceBase *[]pipeline.Change) {
	if sinceBase == nil {
		return
	}
	clear(r.changes)
	for _, c := range *sinceBase {
		r.changes[c.Path] = c
	}
}

// Effect takes in an answer.
func (r *Record) Effect(e *receipt.Effect) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &r.state
	r.retells = false
	if e.Executor == view.Scripted && e.Kind == receipt.KindModel {
		s.Scripted++
	}
	call := e.Output // which is how a model without native calls makes one
	if n := e.Calls.Len(); n > 0 {
		call = e.Calls.Index(n - 1)
	}
	if e.Kind == receipt.KindModel && r.open[e.Path] != nil && call.Get("tool").TextOrEmpty() != "" {
		r.tools[e.Path] = strings.TrimSpace(call.Get("tool").TextOrEmpty() + " " + call.Get("inputs").Get("path").TextOrEmpty())
	}
	if view.Spends(e) {
		s.Spent.Add(e, r.prices)
		if phase := r.phase(pipeline.PhaseOf(e.Path)); phase != nil {
			phase.Spent.Add(e, r.prices)
		}
	}
	if e.Kind == receipt.KindGate && e.Status == "" && e.Error == nil {
		decision := Decision{kindOf(e.Path), e.Path, e.Output.TextOrEmpty(), e.Note, e.By, e.Executor == view.Scripted}
		s.Decisions = append(s.Decisions, decision)
		r.tell(paper.Neutral, "%s", decision)
	}
}
