package terminal

import (
	"container/list"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Progress is how far a live run has come. An event costs the same however
// large the run is, and so does a picture.
type Progress struct {
	title   string
	prices  receipt.Prices
	started time.Time

	mu     sync.Mutex
	root   *frame
	frames map[string]*frame // the open ones, by what their cells' paths start with
	tasks  map[string]*task  // the unsettled ones, by path
	done   int
	spent  view.Spend
	// The tasks that have a call out, and those that wait for a person, oldest first.
	calling, waiting list.List
	news             news
}

// A frame is one run of an organism: the root, an embedded one, a round or an item.
type frame struct {
	organism *organism.Organism
	parent   *task
	step     string // such as r2 or i7
	cells    []cell // in declared order
	settled  int
	broken   bool // a failure has ended it, so some cells will never be heard of
}

type cell struct {
	status receipt.Status // "" until it starts
	task   *task
}

// A task is a cell that takes time: it makes calls, or holds other cells.
type task struct {
	path  string
	frame *frame
	rank  int

	began, ended time.Time // a task that only makes calls begins with the first
	spent        view.Spend
	failure      *organism.Failure

	queue   *list.List
	place   *list.Element
	waits   bool   // for a person
	tool    string // that it is calling
	turn    int
	said    string
	stirred time.Time

	latest               *frame
	frames, over, failed int // how many it has opened, how many have ended, and how many badly
	items                int
}

func (t *task) cell() *organism.Cell { return &t.frame.organism.Cells[t.rank] }

func (t *task) join(queue *list.List) {
	if t.queue == queue {
		return
	}
	if t.queue != nil {
		t.queue.Remove(t.place)
	}
	if t.queue = queue; queue != nil {
		t.place = queue.PushBack(t)
	}
}

// cost is empty until there is an amount, since most runs have no prices.
func cost(spent *view.Spend) string {
	if spent.Cost == 0 {
		return ""
	}
	return spent.Dollars()
}

// Follow hooks a Progress into the host of a run that is about to start.
func Follow(o *organism.Organism, host *scheduler.Host) *Progress {
	p := &Progress{title: organism.Title(o.Manifest.Value), prices: host.Prices, started: time.Now()}
	p.reset(o)
	Hook(host, scheduler.Host{Trace: p.observe, Recalled: p.book, Answered: p.book, Waiting: p.wait, Stream: p.hear})
	tools := make(map[string]scheduler.Executor, len(host.Tools)) // other runs may share the host's map
	for name, execute := range host.Tools {
		tools[name] = p.watched(execute)
	}
	host.Model, host.Gate, host.Tools = p.watched(host.Model), p.watched(host.Gate), tools
	return p
}

func (p *Progress) reset(o *organism.Organism) {
	p.root, p.done = &frame{organism: o, cells: make([]cell, len(o.Cells))}, 0
	p.frames, p.tasks = map[string]*frame{"": p.root}, map[string]*task{}
	p.calling.Init()
	p.waiting.Init()
}

func (p *Progress) observe(e scheduler.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	prefix, rank := strings.TrimSuffix(e.Path, e.Cell.ID), rankOf(e.Organism, e.Cell.ID)
	if first := e.Status == "" || e.Status == receipt.StatusSkipped; first && prefix == "" && p.root.cells[rank].status != "" {
		p.reset(e.Organism) // the machine has started over
	}
	f := p.frames[prefix]
	if f == nil {
		f = p.open(prefix, e.Organism)
	}
	if e.Status == "" {
		p.start(f, rank, e)
		return
	}
	p.settle(f, rank, e)
	if f.settled == len(f.cells) && f != p.root {
		delete(p.frames, prefix)
	}
}

func rankOf(o *organism.Organism, id string) int {
	at, _ := slices.BinarySearchFunc(o.ByID, id, func(rank int32, id string) int { return strings.Compare(o.Cells[rank].ID, id) })
	return int(o.ByID[at])
}

func (p *Progress) open(prefix string, o *organism.Organism) *frame {
	f, path := &frame{organism: o, cells: make([]cell, len(o.Cells))}, strings.TrimSuffix(prefix, "/")
	if f.parent = p.tasks[path]; f.parent == nil {
		cut := strings.LastIndexByte(path, '/')
		f.parent, f.step = p.tasks[path[:max(0, cut)]], path[cut+1:]
	}
	if p.frames[prefix] = f; f.parent != nil {
		f.parent.latest = f
		f.parent.frames++
	}
	return f
}

func (p *Progress) start(f *frame, rank int, e scheduler.Event) {
	f.cells[rank].status = view.StatusRunning
	nests := e.Cell.Child != nil || e.Cell.Kind == organism.KindSpawn
	if !nests && e.Cell.Model == nil && e.Cell.Tool == nil {
		return
	}
	t := &task{path: e.Path, frame: f, rank: rank}
	if f.cells[rank].task, p.tasks[e.Path] = t, t; nests {
		t.began = time.Now()
	}
	if e.Cell.Kind == organism.KindEach && len(e.Inputs) == len(e.Cell.Inputs) { // an edge that fails leaves fewer
		t.items = e.Inputs[e.Cell.Child.Over].Value.Len()
	}
}

func (p *Progress) settle(f *frame, rank int, e scheduler.Event) {
	f.cells[rank].status = e.Status
	if f.settled++; e.Status == receipt.StatusCommitted {
		p.done++
	}
	if t := f.cells[rank].task; t != nil {
		if t.queue != nil {
			t.join(nil)
			p.news.add(t)
		}
		t.ended, t.failure, t.latest, t.said = time.Now(), e.Failure, nil, ""
		delete(p.tasks, e.Path)
	}
	breaks := e.Status == receipt.StatusFailed && !e.Cell.Caught
	if f.parent != nil && !f.broken && (breaks || f.settled == len(f.cells)) {
		if f.parent.over++; breaks {
			f.broken = true
			f.parent.failed++
		}
	}
}

func (p *Progress) watched(execute scheduler.Executor) scheduler.Executor {
	if execute == nil {
		return nil
	}
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		p.call(r)
		return execute(ctx, r)
	}
}

func (p *Progress) call(r *scheduler.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.tasks[r.Path]
	if t == nil {
		return
	}
	if t.stirred, t.turn, t.tool = time.Now(), r.Turn, ""; t.began.IsZero() {
		t.began = t.stirred
	}
	if r.Tool != nil {
		t.tool = strings.TrimSpace(r.Tool.Name + " " + r.Data.Get("path").TextOrEmpty())
	} else {
		t.said = ""
	}
	t.waits = false
	t.join(&p.calling)
}

func (p *Progress) book(r *scheduler.Request, answer scheduler.Answer) {
	effect := r.Record(answer)
	if !view.Spends(&effect) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spent.Add(&effect, p.prices)
	for t := p.tasks[r.Path]; t != nil; t = t.frame.parent {
		t.spent.Add(&effect, p.prices)
	}
}

func (p *Progress) wait(r *scheduler.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tasks[r.Path]; t != nil && (r.Kind.IsDecision() || r.InDoubt) {
		t.waits = true
		t.join(&p.waiting)
	}
}

// hear keeps the end of what a model is saying.
func (p *Progress) hear(path, text string) {
	const kept = 1 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tasks[path]; t != nil {
		said := t.said + text
		t.said, t.stirred = said[max(0, len(said)-kept):], time.Now()
	}
}

// A Call is a cell that is at work on a model or a tool. Its texts are inert.
type Call struct {
	Path         string
	Turn         int
	Tool         string // with the path that it was given; empty while the model has its turn
	Said         string // the end of what the model has said in this turn
	Busy, Silent time.Duration
}

func (t *task) asCall(now time.Time) Call {
	return Call{
		Path: t.path, Turn: t.turn, Tool: view.Squeezed(t.tool),
		Said: view.Squeezed(strings.ToValidUTF8(t.said, "")), Busy: now.Sub(t.began), Silent: now.Sub(t.stirred),
	}
}

// Calls lists the cells that have been at work the longest.
func (p *Progress) Calls(most int) (calls []Call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range first(&p.calling, most) {
		calls = append(calls, t.asCall(time.Now()))
	}
	return calls
}

func first(queue *list.List, most int) (tasks []*task) {
	for e := queue.Front(); e != nil && len(tasks) < most; e = e.Next() {
		if t, ok := e.Value.(*task); ok {
			tasks = append(tasks, t)
		}
	}
	return tasks
}
