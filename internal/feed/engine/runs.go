package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

const lastRuns = 50

type runRow struct {
	ID        string          `json:"id"`
	Title     string          `json:"title"`
	Status    receipt.Outcome `json:"status"`
	TabID     string          `json:"tabId,omitzero"`
	Started   string          `json:"started"`
	*progress `json:",inline"`
	gate      `json:",inline"` // the first, if it waits at any
}

// interrupted is the status of a run that has not ended, and that no process drives.
const interrupted receipt.Outcome = "interrupted"

func (r *reader) rowOf(run store.Run, p *progress) runRow {
	row := runRow{ID: run.ID, Title: run.Title, Status: run.Outcome, Started: stamp(run.Started), progress: p}
	switch {
	case p != nil && len(p.gates) > 0:
		row.Status, row.gate = receipt.Waiting, p.gates[0]
	case isUnfinished(run) && !r.config.Store.IsOwned(run.ID):
		row.Status = interrupted
	}
	return row
}

// runs lists those that have not ended, and then the latest of the rest.
func (r *reader) runs() (rows []runRow, err error) {
	unfinished, err := r.config.Store.Unfinished(r.ctx)
	if err != nil {
		return nil, err
	}
	latest, err := r.config.Store.Runs(r.ctx, lastRuns)
	if err != nil {
		return nil, err
	}
	tabs, private, err := r.owners()
	if err != nil {
		return nil, err
	}
	runs := unfinished[:min(len(unfinished), maxRows)]
	for _, run := range latest {
		if !slices.ContainsFunc(runs, func(other store.Run) bool { return other.ID == run.ID }) {
			runs = append(runs, run)
		}
	}
	runs = slices.DeleteFunc(runs, private)
	progress, err := r.progressOf(runs)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		row := r.rowOf(run, progress[i])
		row.TabID = tabs[run.ID]
		rows = append(rows, row)
	}
	return rows, nil
}

// owners returns the tab of each run that is the latest of one, and a test for the runs of hidden morphs.
func (r *reader) owners() (tabs map[string]string, private func(store.Run) bool, err error) {
	c, err := r.synced()
	if err != nil {
		return nil, nil, err
	}
	tabs, hidden := map[string]string{}, map[string]bool{}
	for _, tab := range c.Sessions() {
		if tabs[tab.Run] = tab.ID; !r.isHidden(tab) {
			continue
		}
		turns, err := c.Transcript(r.ctx, tab.ID)
		if err != nil {
			return nil, nil, err
		}
		for _, turn := range turns {
			hidden[turn.Run] = true
		}
	}
	return tabs, func(run store.Run) bool {
		return hidden[run.ID] || slices.ContainsFunc(r.hidden(), func(m *morphs.Morph) bool {
			p, err := m.Program()
			return err == nil && p.Calls[run.Manifest.String()] != nil
		})
	}, nil
}

func (r *reader) liveCells() (rows []cellRow, err error) {
	runs, err := r.runs()
	for _, run := range runs {
		if run.progress != nil && len(rows) < maxRows {
			rows = append(rows, run.cells...)
		}
	}
	return rows, err
}

type errorRow struct {
	Source  string `json:"source"`
	Message string `json:"message"`
	Run     string `json:"run,omitzero"`
	TabID   string `json:"tabId,omitzero"`
	At      string `json:"at"`
}

func (r *reader) recentErrors() ([]errorRow, error) {
	runs, err := r.runs()
	r.mu.Lock()
	rows := slices.Clone(r.errors)
	r.mu.Unlock()
	for _, run := range runs {
		if run.Status == receipt.Failed {
			rows = append(rows, errorRow{run.Title, run.failure(), run.ID, run.TabID, run.Started})
		}
	}
	slices.SortStableFunc(rows, func(a, b errorRow) int { return cmp.Compare(b.At, a.At) })
	return rows, err
}

func (row runRow) failure() string {
	if row.progress == nil {
		return "the run failed"
	}
	return row.Error
}

type attentionRow struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	TabID  string `json:"tabId"`
	Run    string `json:"run"`
	At     string `json:"at"`
}

// attention has a row for each open tab with news, and for each other run that
// waits, or has failed lately. What most needs a person comes first.
func (r *reader) attention() ([]attentionRow, error) {
	const lately = 24 * time.Hour
	rows, err := fromTabs(r, (*chat.Chat).Tabs, newsOf)
	if err != nil {
		return nil, err
	}
	runs, err := r.runs()
	since := stamp(time.Now().Add(-lately))
	for _, run := range runs {
		switch {
		case run.TabID != "":
		case run.Status == receipt.Waiting && run.progress != nil:
			for _, g := range run.gates {
				rows = append(rows, attentionRow{run.ID + "/" + g.Path, "gate", run.Title, g.Question, "", run.ID, run.Started})
			}
		case run.Status == receipt.Failed && run.Started > since:
			rows = append(rows, attentionRow{run.ID, "failed", run.Title, run.failure(), "", run.ID, run.Started})
		}
	}
	kinds := []string{"gate", "failed", "review", "paused", "done", "busy"}
	slices.SortStableFunc(rows, func(a, b attentionRow) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(b.At, a.At))
	})
	return rows, err
}

func newsOf(tab chat.Tab) []attentionRow {
	row := attentionRow{tab.ID, "", tab.Title(), tab.Card().Said, tab.ID, tab.Run, stamp(tab.Used)}
	var review chat.Review
	if len(tab.Reviews) > 0 {
		review = tab.Reviews[len(tab.Reviews)-1]
	}
	switch {
	case len(tab.Questions) > 0:
		row.Kind = "gate"
	case tab.Status.IsBusy():
		row.Kind = "busy"
	case tab.Status == chat.Failed, tab.Status == chat.Paused:
		row.Kind = string(tab.Status)
	case review.Run == tab.Run && review.Verdict.Verdict == "FAIL":
		row.Kind, row.Detail = "review", review.Reason
	case tab.Status == chat.Done && (tab.Desk != nil || len(tab.Workers) > 0):
		row.Kind = "done"
	default:
		return nil
	}
	return []attentionRow{row}
}
