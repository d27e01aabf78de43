package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
)

// synced returns the chat as the store now has it.
func (r *reader) synced() (*chat.Chat, error) {
	c, err := r.chat()
	if err != nil {
		return nil, err
	}
	return c, c.Sync(r.ctx)
}

func (r *reader) isHidden(tab chat.Tab) bool {
	return slices.ContainsFunc(r.morphs, func(m *morphs.Morph) bool { return m.Hidden && m.ID == tab.Morph })
}

// fromTabs joins the rows of some of the tabs.
func fromTabs[Row any](r *reader, which func(*chat.Chat) []chat.Tab, rowsOf func(chat.Tab) []Row) (rows []Row, err error) {
	c, err := r.synced()
	if err != nil {
		return nil, err
	}
	for _, tab := range which(c) {
		if !r.isHidden(tab) {
			rows = append(rows, rowsOf(tab)...)
		}
	}
	return rows, nil
}

type tabRow struct {
	ID       string      `json:"id"`
	TabID    string      `json:"tabId"`
	Title    string      `json:"title"`
	Label    string      `json:"label"`
	Mode     chat.Mode   `json:"mode"`
	Model    string      `json:"model"`
	Status   chat.Status `json:"status"`
	Busy     bool        `json:"busy"`
	Open     bool        `json:"open"`
	Turns    int         `json:"turns"`
	Last     string      `json:"last"`
	Progress string      `json:"progress"`
	Cost     string      `json:"cost"`
	Context  int         `json:"context"`
	Run      string      `json:"run"`
	Updated  string      `json:"updated"`
	Desk     string      `json:"desk,omitzero"`
	Cell     string      `json:"cell,omitzero"`
}

func tabRows(tab chat.Tab) []tabRow {
	card := tab.Card()
	row := tabRow{
		ID: tab.ID, TabID: tab.ID, Title: tab.Title(), Label: tab.Title(), Mode: tab.Mode, Model: tab.Model,
		Status: cmp.Or(tab.Status, "idle"), Busy: tab.Status.IsBusy(), Open: !tab.Closed, Turns: tab.Turns, Last: card.Said,
		Progress: card.Progress, Cost: card.Cost, Context: tab.Context.Percent(), Run: tab.Run, Updated: cmp.Or(stamp(tab.Used), stamp(tab.Opened)),
	}
	if tab.Desk != nil {
		row.Desk, row.Cell = tab.Desk.ID, tab.Desk.Morph
	}
	return []tabRow{row}
}

func (r *reader) openTabs() ([]tabRow, error) { return fromTabs(r, (*chat.Chat).Tabs, tabRows) }
func (r *reader) sessions() ([]tabRow, error) { return fromTabs(r, (*chat.Chat).Sessions, tabRows) }

func (r *reader) desks() ([]tabRow, error) {
	rows, err := r.openTabs()
	return slices.DeleteFunc(rows, func(row tabRow) bool { return row.Cell == "" }), err
}

// inTab is what every row has that belongs to a tab.
type inTab struct {
	ID    string `json:"id"`
	TabID string `json:"tabId"`
	Tab   string `json:"tab"`
}

func partOf(tab chat.Tab, n int) inTab { return inTab{fmt.Sprint(tab.ID, "/", n), tab.ID, tab.Title()} }

type promptRow struct {
	inTab `json:",inline"`
	Text  string `json:"text"`
	Run   string `json:"run"`
	At    string `json:"at"`
}

func (r *reader) history() (rows []promptRow, err error) {
	const lastTabs, longest = 10, 500
	c, err := r.synced()
	if err != nil {
		return nil, err
	}
	tabs := slices.DeleteFunc(c.Sessions(), r.isHidden)
	for _, tab := range tabs[:min(len(tabs), lastTabs)] {
		turns, err := c.Transcript(r.ctx, tab.ID)
		if err != nil {
			return nil, err
		}
		for _, turn := range slices.Backward(turns) {
			if turn.Message != "" && !slices.ContainsFunc(r.hidden(), func(m *morphs.Morph) bool { return m.ID == turn.Morph }) {
				rows = append(rows, promptRow{partOf(tab, turn.Number), fmt.Sprintf("%.*s", longest, turn.Message), turn.Run, stamp(turn.Started)})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b promptRow) int { return cmp.Compare(b.At, a.At) })
	return rows, nil
}

type taskRow struct {
	inTab  `json:",inline"`
	Title  string `json:"title"`
	Status string `json:"status"`
}

func (r *reader) tasks() ([]taskRow, error) {
	return fromTabs(r, (*chat.Chat).Tabs, func(tab chat.Tab) (rows []taskRow) {
		for i, task := range tab.Tasks {
			if task.Status != "done" {
				rows = append(rows, taskRow{partOf(tab, i+1), task.Title, task.Status})
			}
		}
		return rows
	})
}

type reviewRow struct {
	inTab    `json:",inline"`
	Verdict  string   `json:"verdict"`
	Reason   string   `json:"reason"`
	Findings []string `json:"findings"`
	Round    int      `json:"round"`
	Run      string   `json:"run"`
	At       string   `json:"at"`
}

func (r *reader) reviews() ([]reviewRow, error) {
	rows, err := fromTabs(r, (*chat.Chat).Sessions, func(tab chat.Tab) (rows []reviewRow) {
		for _, v := range slices.Backward(tab.Reviews) {
			place := inTab{fmt.Sprint(v.Run, "/", v.Round), tab.ID, tab.Title()}
			rows = append(rows, reviewRow{place, v.Verdict.Verdict, v.Reason, v.Findings, v.Round, v.Run, stamp(v.At)})
		}
		return rows
	})
	slices.SortStableFunc(rows, func(a, b reviewRow) int { return cmp.Compare(b.At, a.At) })
	return rows, err
}

type workerRow struct {
	inTab    `json:",inline"`
	Title    string      `json:"title"`
	Task     string      `json:"task"`
	State    chat.Status `json:"state"`
	LastTool string      `json:"lastTool"`
	Steps    int         `json:"steps"`
}

// workers are the members of teams, and the agents that a desk has set to work.
func (r *reader) workers() ([]workerRow, error) {
	return fromTabs(r, (*chat.Chat).Tabs, func(tab chat.Tab) (rows []workerRow) {
		if tab.Desk != nil && tab.Turns > 0 {
			rows = append(rows, workerRow{inTab: partOf(tab, 0), Title: tab.Title(), Task: tab.Desk.Title, State: tab.Status})
		}
		for i, w := range tab.Workers {
			rows = append(rows, workerRow{partOf(tab, i+1), w.Title, w.Task, cmp.Or(w.State, "queued"), w.Tool, w.Steps})
		}
		return rows
	})
}

type usageRow struct {
	Model     string `json:"model"`
	Calls     int    `json:"calls"`
	Tokens    int64  `json:"tokens"`
	TokensIn  int64  `json:"tokensIn"`
	TokensOut int64  `json:"tokensOut"`
	Cost      string `json:"cost"`
}

func (r *reader) usage() (rows []usageRow, err error) {
	c, err := r.synced()
	if err != nil {
		return nil, err
	}
	for _, use := range c.Usage() {
		rows = append(rows, usageRow{use.Model, use.Calls, use.TokensIn + use.TokensOut, use.TokensIn, use.TokensOut, costOf(use.Spend)})
	}
	return rows, nil
}

// costOf is empty where the cost is unknown, which is not the same as nothing.
func costOf(spend view.Spend) string {
	if !spend.HasCost() {
		return ""
	}
	return spend.Dollars()
}
