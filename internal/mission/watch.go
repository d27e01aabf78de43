// Package mission follows a live run of the pipeline: it keeps the project's
// reports up to date, and shows mission control, or else tells the news in lines.
package mission

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// mostAgents is more than any window has room for.
const mostAgents = 64

// A Watch is what a process knows of the run that it drives.
type Watch struct {
	run      board.Run
	record   *board.Record
	progress *terminal.Progress
	started  time.Time
	goLive   func() // ends the silence in which a resumed run catches up with its journal
	isLive   atomic.Bool

	mu       sync.Mutex
	question *scheduler.Request
	news     []bulletin
	told     int // how many of those have been logged
	lastTold time.Time
	log      io.Writer
}

// Follow hooks a Watch into the host of a run that is about to start.
func Follow(o *organism.Organism, host *scheduler.Host, run string) *Watch {
	w := &Watch{run: board.Run{ID: run, IsLive: true}, record: board.NewRecord(host.Prices), started: time.Now(), lastTold: time.Now()}
	w.goLive = sync.OnceFunc(func() {
		w.record.Listen(w.hear)
		w.isLive.Store(true)
	})
	terminal.Hook(host, scheduler.Host{
		Trace:    w.record.Cell,
		Recalled: w.note,
		Answered: func(r *scheduler.Request, answer scheduler.Answer) {
			w.goLive()
			w.note(r, answer)
		},
		Waiting: func(r *scheduler.Request) {
			if r.Kind.IsDecision() {
				w.goLive()
				w.mu.Lock()
				defer w.mu.Unlock()
				w.question = r
			}
		},
	})
	w.progress = terminal.Follow(o, host)
	return w
}

func (w *Watch) note(r *scheduler.Request, answer scheduler.Answer) {
	effect := r.Record(answer)
	w.record.Effect(&effect)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.question == r {
		w.question = nil
	}
}

func (w *Watch) hear(news board.News) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.news = append(w.news, bulletin{news, time.Since(w.started)})
	w.flush()
}

type bulletin struct {
	board.News
	at time.Duration
}

func (b bulletin) String() string { return "[" + view.Elapsed(b.at) + "] " + b.Text }

// Log writes the news so far, and from then on as it comes.
func (w *Watch) Log(out io.Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = out
	w.flush()
}

func (w *Watch) flush() {
	for ; w.log != nil && w.told < len(w.news); w.told++ {
		fmt.Fprintln(w.log, w.news[w.told])
		w.lastTold = time.Now()
	}
}

// beat breaks a long silence of the log.
func (w *Watch) beat(s *board.State) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.log == nil || s.Status != board.Running || time.Since(w.lastTold) < terminal.Heartbeat {
		return
	}
	doing := []string{"still in " + string(s.Phase), s.Cost()}
	for _, t := range s.Tasks {
		if label, _ := t.Label(); t.Step != "" {
			doing = append(doing, t.Task.ID+": "+label)
		}
	}
	fmt.Fprintln(w.log, bulletin{board.News{Text: view.Squeezed(strings.Join(doing, "; "))}, time.Since(w.started)})
	w.lastTold = time.Now()
}

// A moment is all that mission control shows at one time.
type moment struct {
	*board.State
	question *scheduler.Request
	calls    []terminal.Call
	news     []bulletin
	elapsed  time.Duration
}

func (w *Watch) now() moment {
	m := moment{State: w.record.State(w.run), calls: w.progress.Calls(mostAgents), elapsed: time.Since(w.started)}
	if len(m.calls) > 0 {
		w.goLive()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	m.question, m.news = w.question, slices.Clip(w.news)
	return m
}

// AtWork returns the state of a run that has caught up and waits for nobody, or else nil.
// It is never behind the store.
func (w *Watch) AtWork() *board.State {
	if now := w.now(); w.isLive.Load() && now.Status == board.Running && now.question == nil {
		return now.State
	}
	return nil
}

// Keep writes the run's files into a folder as they change, and again if they are
// lost or damaged, until stop is called.
func (w *Watch) Keep(folder string) (stop func()) {
	const soonest, latest = 250 * time.Millisecond, 2 * time.Second
	var state *board.State
	var files board.Files
	var checked time.Time
	return terminal.Every(soonest, func() {
		now := w.now()
		if !w.isLive.Load() { // the files would go back in time
			return
		}
		if w.beat(now.State); !reflect.DeepEqual(now.State, state) {
			state, files = now.State, now.Files()
		} else if time.Since(checked) < latest {
			return
		}
		_, _ = files.Write(folder) // no reason to stop a run: a fault that lasts is reported at its end
		checked = time.Now()
	})
}
