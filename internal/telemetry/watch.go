// Package telemetry exports a run as an OpenTelemetry trace.
//
// While the run goes on, only times are noted. The spans are made at its end,
// so that they agree with the receipt even if the machine started over, and so
// that a slow collector neither holds up a cell nor loses a span to a full queue.
package telemetry

import (
	"context"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Watch changes host so that it observes one run of o. finish exports the trace,
// even if ctx has ended; its receipt is nil if the run never began. The errors
// of both deserve a warning, and are no reason to fail the run.
func Watch(ctx context.Context, o *organism.Organism, host *scheduler.Host) (finish func(*receipt.Receipt) error, err error) {
	if err := checkSettings(); err != nil {
		return nil, err
	}
	t := &timeline{title: organism.Title(o.Manifest.Value), start: time.Now(), byPath: map[string]*cellRun{}}
	t.observe(host)
	return func(r *receipt.Receipt) error {
		t.end = time.Now()
		return export(withCaller(context.WithoutCancel(ctx)), t, r)
	}, nil
}

// A timeline is when things happened in a run, which its receipt leaves out.
type timeline struct {
	title      string
	start, end time.Time
	cells      []*cellRun // parents before their children
	byPath     map[string]*cellRun

	mu    sync.Mutex
	calls []call
}

type cellRun struct {
	path       string
	cell       *organism.Cell
	start, end time.Time // end is zero if the cell never settled
}

func (t *timeline) observe(host *scheduler.Host) {
	next := host.Trace
	host.Trace = func(e scheduler.Event) {
		t.note(e)
		if next != nil {
			next(e)
		}
	}
	host.Model = t.timed(host.Model)
	tools := make(map[string]scheduler.Executor, len(host.Tools)) // other runs may share the host's map
	for name, execute := range host.Tools {
		tools[name] = t.timed(execute)
	}
	host.Tools = tools
}

// note keeps a cell's first times: a machine that starts over only goes through
// the motions of what it has done.
func (t *timeline) note(e scheduler.Event) {
	now := time.Now()
	run := t.byPath[e.Path]
	if run == nil {
		run = &cellRun{path: e.Path, cell: e.Cell, start: now}
		t.byPath[e.Path], t.cells = run, append(t.cells, run)
	}
	if e.Status != "" && run.end.IsZero() {
		run.end = now
	}
}

func (t *timeline) timed(execute scheduler.Executor) scheduler.Executor {
	if execute == nil {
		return nil
	}
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		start := time.Now()
		answer, err := execute(ctx, r)
		c := call{path: r.Path, span: callSpan(r, answer)}
		c.start, c.end, c.errorType = start, time.Now(), errorType(ctx, answer, err)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.calls = append(t.calls, c)
		return answer, err
	}
}
