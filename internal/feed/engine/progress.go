package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// progress is what only a run's receipt can tell.
type progress struct {
	Done   int    `json:"done"`
	Total  int    `json:"total"`
	Live   int    `json:"live"`
	Tokens int64  `json:"tokens"`
	Error  string `json:"error,omitzero"`

	gates []gate
	cells []cellRow // of a run that has not ended, or when they were asked for
}

// A gate is a decision that a run waits for, or a write whose outcome is unknown.
type gate struct {
	Path     string   `json:"gate,omitzero"`
	Question string   `json:"question,omitzero"`
	Options  []string `json:"options,omitempty"`

	cell string
}

type cellRow struct {
	ID       string   `json:"id"`
	Run      string   `json:"run"`
	Node     string   `json:"node"`
	Kind     string   `json:"kind"`
	State    string   `json:"state"`
	Steps    int      `json:"steps"`
	Tokens   int64    `json:"tokens"`
	Model    string   `json:"model"`
	LastTool string   `json:"lastTool"`
	Edges    []string `json:"edges"` // the nodes that it waits for
}

// A version is all that a run's progress depends on.
type version struct {
	run      string
	digest   value.Digest
	revision int64
	driven   bool
}

// A progressCache spares a replay of each run at each change of any.
type progressCache struct {
	mu    sync.Mutex
	known map[version]*progress
}

func isUnfinished(run store.Run) bool {
	return run.Outcome == store.Running || run.Outcome == receipt.Waiting
}

// progressOf returns that of each run, which is nil where it cannot be read.
func (r *reader) progressOf(runs []store.Run) ([]*progress, error) {
	// The receipt of a run that has ended is not worth reading past this.
	const maxSteps = 20_000
	revisions, err := r.config.Store.Revisions(r.ctx)
	if err != nil {
		return nil, err
	}
	c := &r.progress
	c.mu.Lock()
	defer c.mu.Unlock()
	all, current := make([]*progress, len(runs)), map[version]*progress{}
	for i, run := range runs {
		v := version{run.ID, run.Digest, revisions[run.ID], isUnfinished(run) && r.config.Store.IsOwned(run.ID)}
		if all[i] = c.known[v]; all[i] == nil && (isUnfinished(run) || run.Work.Steps <= maxSteps) {
			all[i], _ = r.replay(run, isUnfinished(run)) // one run that is damaged must not hide the rest
		}
		current[v] = all[i]
	}
	maps.DeleteFunc(current, func(_ version, p *progress) bool { return p == nil })
	c.known = current
	return all, r.ctx.Err()
}

func (r *reader) replay(run store.Run, withCells bool) (*progress, error) {
	record, err := r.config.Runs.Receipt(r.ctx, run.ID)
	if err != nil {
		return nil, err
	}
	p := &progress{Total: len(record.Cells), Tokens: record.Work.Tokens}
	if record.Failure != nil {
		p.Error = record.Failure.Message
	}
	for _, cell := range record.Cells {
		if cell.Status != receipt.StatusWaiting && cell.Status != receipt.StatusCancelled {
			p.Done++
		}
	}
	if !withCells {
		return p, nil
	}
	waits, err := r.config.Runs.Waits(r.ctx, run.ID)
	if err != nil && !errors.Is(err, store.ErrFinished) {
		return nil, err
	}
	driven := r.config.Store.IsOwned(run.ID)
	for _, wait := range snapshot.ForPerson(r.config.Store, run.ID, waits) {
		p.gates = append(p.gates, gateOf(wait))
	}
	replayed := view.Replay(record, view.NoneInFull)
	if replayed.Unverified == nil {
		p.addCells(run.ID, replayed, replayed.Graph(), "", driven)
		p.Total = len(p.cells) // the receipt has none that the run has yet to reach
	}
	return p, nil
}

func gateOf(r *scheduler.Request) gate {
	if !r.Kind.IsDecision() {
		return gate{Path: r.String(), cell: r.Path, Question: "Did the call of " + r.Tool.Name + " happen? Its outcome is unknown."}
	}
	return gate{r.String(), r.Question.Prompt, r.Question.Output.Labels, r.Path}
}

// addCells adds a graph's cells, each before those inside it. It returns the state
// that they give the cell that holds them.
func (p *progress) addCells(id string, run *view.Run, graph *view.Graph, prefix string, driven bool) (busiest string) {
	atWork := "detached"
	if driven {
		atWork = "running"
	}
	for _, node := range graph.Nodes {
		row := cellRow{ID: id + "/" + prefix + node.ID, Run: id, Node: prefix + node.ID, Kind: string(node.Kind)}
		for _, edge := range node.Edges {
			if edge.Cell != "" && !slices.Contains(row.Edges, prefix+edge.Cell) {
				row.Edges = append(row.Edges, prefix+edge.Cell)
			}
		}
		var open string
		if cell := run.Cell(row.Node); cell != nil && row.count(cell.Effects) {
			open = atWork
		}
		if slices.ContainsFunc(p.gates, func(g gate) bool { return g.cell == row.Node }) {
			open = "gate"
		}
		if open == "running" && (row.Kind == "agent" || row.Kind == "classifier") {
			p.Live++
		}
		at := len(p.cells)
		p.cells = append(p.cells, row)
		for _, inside := range node.Inside {
			open = max(open, p.addCells(id, run, inside, inside.Title+"/", driven)) // running, then gate, then detached
		}
		busiest = max(busiest, open)
		settled := map[receipt.Status]string{receipt.StatusCommitted: "ok", receipt.StatusFailed: "fail", receipt.StatusSkipped: "skipped"}
		p.cells[at].State = cmp.Or(settled[node.Status], open, "idle")
	}
	return busiest
}

// count sums up a cell's effects, and reports whether one has no answer yet.
func (row *cellRow) count(effects []view.Effect) (isOpen bool) {
	for _, e := range effects {
		isOpen = isOpen || e.Status == receipt.StatusWaiting
		row.LastTool = cmp.Or(e.Tool, row.LastTool)
		if e.Status == "" && !e.ID.Layer {
			row.Steps++
		}
		if e.Usage != nil {
			row.Tokens, row.Model = row.Tokens+e.Usage.Tokens(), cmp.Or(e.Usage.Model, e.Executor)
		}
	}
	return isOpen
}
