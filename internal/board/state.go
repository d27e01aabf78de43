// Package board is the pipeline's blackboard: the state of one of its runs, and
// the documents that people read about it.
//
// All of it follows from the run. Nothing here is ever read back, so a file that
// is lost or damaged costs nothing.
package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/receipt"
)

// contract is the version of a State's JSON.
const contract = "morphogen.pipeline-state.v1"

// Slot is the one of a project's store that holds the id of its current run.
const Slot = "morphogen-pipeline"

// State is a pipeline's run at one moment. It is not to be changed.
type State struct {
	Contract string           `json:"contract"`
	Run      string           `json:"run,omitzero"`
	Status   Status           `json:"status"`
	Phase    pipeline.Phase   `json:"phase,omitzero"` // the one that it has reached
	Phases   []Phase          `json:"phases"`
	Idea     string           `json:"idea,omitzero"`
	Project  pipeline.Project `json:"project,omitzero"`

	PRD          *pipeline.PRD     `json:"prd,omitzero"`
	Plan         *pipeline.Plan    `json:"plan,omitzero"`
	PlanProblems []string          `json:"planProblems,omitempty"`
	Tasks        []Task            `json:"tasks"`
	Scope        []string          `json:"scope,omitempty"` // every path that has been approved
	Changes      []pipeline.Change `json:"changes"`         // on the pipeline's branch
	Review       *pipeline.Review  `json:"review,omitzero"`
	Release      *pipeline.Release `json:"release,omitzero"`
	Outcome      *pipeline.Outcome `json:"outcome,omitzero"`
	Failure      *receipt.Failure  `json:"failure,omitzero"`

	Gate      *Gate      `json:"gate,omitzero"`
	Agents    []Agent    `json:"activeAgents"`
	Decisions []Decision `json:"decisions"`
	Spent     view.Spend `json:"spent"`
	Scripted  int        `json:"scriptedAnswers"`
}

// A Status is that of a run, or of one of its phases.
type Status string

// The statuses. Idle and Shipped are only a run's, and Todo and Done only a phase's.
const (
	Idle    Status = "idle"
	Todo    Status = "todo"
	Running Status = "running"
	Waiting Status = "waiting" // at a gate
	Paused  Status = "paused"  // no process is driving it
	Failed  Status = "failed"
	Aborted Status = "aborted"
	Done    Status = "done"
	Shipped Status = "shipped"
)

// A Phase is done only while the run is past it: a review can reopen the work.
type Phase struct {
	Name   pipeline.Phase `json:"name"`
	Status Status         `json:"status"`
	Round  int            `json:"round"`          // from 1, or 0 if it has not begun
	Team   []Agent        `json:"team,omitempty"` // in this round; those of the work go by task
	Spent  view.Spend     `json:"spent"`
}

// An Agent is a role's turn in a phase or at a task.
type Agent struct {
	Path   string         `json:"path"`
	Role   string         `json:"role"`
	Task   string         `json:"task,omitzero"`
	Status receipt.Status `json:"status,omitzero"` // once it has ended
	// LastTool is the latest that an agent at work has called, with the path that it gave.
	LastTool string `json:"lastTool,omitzero"`
}

// A Task is its latest result, with what is being done about it.
type Task struct {
	pipeline.Progress
	Step string `json:"step,omitzero"` // the cell at work on it, such as engineer or checks
}

// A Decision is the answer to a gate.
type Decision struct {
	Gate     GateKind `json:"gate"`
	Path     string   `json:"path"`
	Choice   string   `json:"choice"`
	Note     string   `json:"note,omitzero"`
	By       string   `json:"by,omitzero"`
	Scripted bool     `json:"scripted,omitzero"`
}

// NoRun is the state of a project in which no pipeline has begun.
func NoRun() *State {
	s := &State{Contract: contract, Status: Idle}
	for _, name := range pipeline.Phases {
		s.Phases = append(s.Phases, Phase{Name: name, Status: Todo})
	}
	return s
}

// HasEnded reports whether the pipeline has come to its outcome, good or bad.
func (s *State) HasEnded() bool { return s.Status == Shipped || s.Status == Aborted }

// Title names what is being built.
func (s *State) Title() string {
	if s.PRD != nil && strings.TrimSpace(s.PRD.Title) != "" {
		return s.PRD.Title
	}
	const most = 80
	idea := []rune(view.Squeezed(s.Idea))
	switch {
	case len(idea) == 0:
		return "Pipeline"
	case len(idea) > most:
		return string(idea[:most-1]) + "…"
	}
	return string(idea)
}

// Count returns how many tasks have a status.
func (s *State) Count(status pipeline.Status) (n int) {
	for _, t := range s.Tasks {
		if t.Status == status {
			n++
		}
	}
	return n
}

// Failures counts the attempts that were not taken.
func (s *State) Failures() (n int) {
	for _, t := range s.Tasks {
		n += len(t.Failures)
	}
	return n
}

func (s *State) decided(gate GateKind, choice string) bool {
	for _, d := range slices.Backward(s.Decisions) {
		if d.Gate == gate {
			return d.Choice == choice
		}
	}
	return false
}

// Cost says what was spent on models, as far as their providers said.
func (s *State) Cost() string {
	switch {
	case s.Spent.Calls == 0 && s.Scripted > 0:
		return "scripted answers"
	case s.Spent.Calls == 0:
		return "$0"
	}
	return s.Spent.Dollars()
}

// Delta is a change in the manner of a diff's summary.
func Delta(changes ...pipeline.Change) string {
	var added, deleted int
	for _, c := range changes {
		added, deleted = added+c.Added, deleted+c.Deleted
	}
	return fmt.Sprintf("+%d -%d", added, deleted)
}
