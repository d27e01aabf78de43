package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/mission"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// attend is [app.attended] for a pipeline.
func (p *pipelineProject) attend(ctx context.Context, j *job, journal *store.Journal) (run finished, status, err error) {
	var widget *mission.Widget
	if p.flags.widget {
		ctx, widget = openWidget(ctx)
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	ctx, leave := interruptible(ctx)
	defer leave()
	watch := mission.Follow(j.organism, &j.host, journal.ID())
	defer watch.Keep(board.Folder)()
	if widget != nil {
		defer widget.Follow(watch)()
	}
	defer p.operate(ctx, j, watch, journal.ID(), interrupt)()
	if run, err = drive(ctx, j.organism, j.host, journal.Header.Args, journal); err != nil {
		return run, nil, err
	}
	return run, statusOf(run.receipt, ctx.Err() != nil), nil
}

// operate gives a person mission control, or else lines to read, until stop is called.
func (p *pipelineProject) operate(ctx context.Context, j *job, watch *mission.Watch, run string, interrupt func()) (stop func()) {
	hasPerson := p.stderr.isTerminal && stdinIsTerminal() && !p.flags.widget && p.flags.job.answers.gateCmd == ""
	if !hasPerson && !p.flags.wait {
		watch.Log(os.Stderr)
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	stop = func() {
		cancel()
		tasks.Wait()
	}
	actions := p.openActions(ctx, watch, run, &tasks)
	if hasPerson && terminal.IsScreen(os.Stderr) && !p.flags.plain {
		var left atomic.Bool
		j.host.Linger = func() bool { return !left.Load() }
		tasks.Go(func() {
			interrupted, err := watch.Control(ctx, actions)
			if watch.Log(os.Stderr); err != nil {
				notice("mission control has closed: %v", err)
			}
			if left.Store(true); interrupted {
				interrupt()
			}
		})
		return stop
	}
	watch.Log(os.Stderr)
	terminal.Hook(&j.host, scheduler.Host{Waiting: func(r *scheduler.Request) {
		if r.Kind.IsDecision() && ctx.Err() == nil {
			notice("%s waits for you at %s", board.GateOf(r).Kind.Subject(), cmp.Or(actions.GateURL, r.Path))
		}
	}})
	if j.host.Linger = func() bool { return true }; hasPerson {
		stopAsking, stopLog := p.promptAtGates(ctx, j, run, func() (resume func()) { return func() {} }, printPipelineGate), stop
		stop = func() { stopAsking(); stopLog() }
	}
	return stop
}

func printPipelineGate(p *printer, r *scheduler.Request) {
	const width = 79
	p.line("%s\n", strings.Join(board.GateOf(r).Doc().Lines(terminal.Palette{}, width), "\n"))
}

// openActions serves the studio until ctx ends. A run can do without it.
func (p *pipelineProject) openActions(ctx context.Context, watch *mission.Watch, run string, tasks *sync.WaitGroup) mission.Actions {
	server, err := p.serveStudio(ctx, watch, tasks)
	actions := mission.Actions{
		Decide: func(gate *scheduler.Request, choice, note string) error {
			return p.decide(ctx, run, gate, value.Text(choice), note, "")
		},
		Browse: func() error {
			if err != nil {
				return fmt.Errorf("there is no studio: %w", err)
			}
			return p.browse(server, pipelinepage.GatePath)
		},
	}
	if err == nil {
		actions.GateURL = server.URL(pipelinepage.GatePath)
	}
	return actions
}

// lastLook is how long the studio outlives its run, so that an open page can show the end.
const lastLook = 2 * time.Second

func (p *pipelineProject) serveStudio(ctx context.Context, watch *mission.Watch, tasks *sync.WaitGroup) (*studio.Server, error) {
	server, launcher, err := p.newStudio(ctx, p.flags.set)
	if err != nil {
		return nil, err
	}
	finish := launcher.finish
	server.FollowPipeline(watch.AtWork)
	if err := server.Listen(ctx, anyLoopbackPort); err != nil {
		finish()
		return nil, err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		if server.WasVisited() {
			time.Sleep(lastLook)
		}
		stop()
	})
	tasks.Go(func() {
		defer finish()
		_ = server.Serve(serving) // its pages say when they are cut off, and the terminal still answers
	})
	return server, nil
}
