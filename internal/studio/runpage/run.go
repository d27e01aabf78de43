// Package runpage renders the page of a run, and that of two runs.
//
// A page holds only what is seen at first. The rest is in parts, each with a
// key, which its script asks for: of the studio, or of the archive that a file
// carries. So the served page and the file are the same page.
package runpage

import (
	"cmp"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/snapshot"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// Source is all that is known of a run. Only the receipt is needed.
type Source struct {
	Receipt *receipt.Receipt

	Stored store.Run
	Times  map[receipt.EffectID]store.Span
	IsLive bool               // a process is driving it
	Waits  []receipt.EffectID // for a person
}

// Run is a run that has been replayed, and is ready to be shown. It is safe for
// concurrent use.
type Run struct {
	Source
	view     *view.Run
	playback *view.Playback
	graph    *view.Graph           // nil if the run does not replay
	nodes    map[string]*view.Node // by path, also of cells that were never taken up
	spent    map[string]spending   // by the path of a cell, with those inside it
	scale    scale
	diagram  func() *diagram.Diagram
}

type spending struct {
	tokens int64
	cost   organism.Money
}

// largeValues is how many bytes of large values a Run holds. A cell that has
// more is replayed again when it is opened.
const largeValues = 64 << 20

// New replays a run.
func New(s Source) *Run {
	r := &Run{Source: s, view: view.ReplayWithin(s.Receipt, largeValues), nodes: map[string]*view.Node{}, spent: map[string]spending{}}
	clock := view.Clock{Started: s.Stored.Started, Of: func(id receipt.EffectID) (time.Time, time.Time) {
		return s.Times[id].Asked, s.Times[id].Answered
	}}
	if s.IsLive {
		clock.Now = time.Now()
	}
	r.playback = r.view.Play(clock)
	r.scale = scaleOf(r.playback)
	if r.view.Unverified == nil {
		r.graph = r.view.Graph()
		r.listNodes("", r.graph)
	}
	r.diagram = sync.OnceValue(func() *diagram.Diagram { return diagram.New(r.graph, r.factsOf) })
	prices := s.Receipt.Prices()
	for i := range s.Receipt.Effects {
		if e := &s.Receipt.Effects[i]; e.Usage != nil {
			for path := range receipt.Enclosing(e.Path + "/") {
				sum := r.spent[path]
				r.spent[path] = spending{sum.tokens + e.Usage.Tokens(), sum.cost + prices[e.Executor].Of(e.Usage)}
			}
		}
	}
	return r
}

func (r *Run) listNodes(prefix string, g *view.Graph) {
	for i := range g.Nodes {
		r.nodes[prefix+g.Nodes[i].ID] = &g.Nodes[i]
		for _, frame := range g.Nodes[i].Inside {
			r.listNodes(frame.Title+"/", frame)
		}
	}
}

func (r *Run) factsOf(path string) diagram.Facts {
	course := r.playback.Of(r.view.Cell(path))
	facts := diagram.Facts{Status: course.Status, From: course.From, To: course.To}
	if r.hasTime(*course) {
		facts.Aside = view.Duration(course.Took())
	}
	return facts
}

// hasTime reports whether a cell or call has settled, and took a time that is known.
func (r *Run) hasTime(course view.Course) bool {
	return r.playback.Timed && course.To > 0 && course.Took() > 0
}

// statusOf tells a cell at work from one that waits.
func (r *Run) statusOf(cell *view.Cell) receipt.Status {
	if status := r.playback.Of(cell).Status; status != "" {
		return status
	}
	return cell.Status
}

// outcome is the one that the list of runs shows.
func (r *Run) outcome() receipt.Outcome {
	return cmp.Or(snapshot.Outcome(r.Stored.Outcome, r.IsLive, len(r.Waits) > 0), r.Receipt.Outcome)
}

// HasEnded reports whether the run is beyond change.
func (r *Run) HasEnded() bool {
	return r.Stored.Outcome != store.Running && r.Stored.Outcome != receipt.Waiting
}

// Unverified is why the replay could not confirm the receipt, or nil.
func (r *Run) Unverified() error { return r.view.Unverified }

func (r *Run) diverges() bool { return errors.Is(r.view.Unverified, verify.ErrDiverges) }

func (r *Run) title() string {
	if title := view.Squeezed(r.Receipt.Title()); title != "" {
		return shortened(title, 200)
	}
	return "Untitled"
}

// name is what commands call the run.
func (r *Run) name() string {
	if r.Stored.ID == "" {
		return "RECEIPT"
	}
	return r.Stored.ID
}

// inFull returns a cell with all of its values.
func (r *Run) inFull(cell *view.Cell) *view.Cell {
	if !cell.Abridged {
		return cell
	}
	return view.Replay(r.Receipt, func(path string) bool { return path == cell.Path }).Cell(cell.Path)
}

func prefixOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }
