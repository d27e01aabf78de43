package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/mission"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/pipelinepage"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// attend is [app.attended] for a pipeline.
func (p *pipelineProject) attend(ctx context.Context, j *job, journal *store.Journal) (run finished, status, err error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	ctx, leave := interruptible(ctx)
	defer leave()
	watch := mission.Follow(j.organism, &j.host, journal.ID())
	defer watch.Keep(board.Folder)()
	defer p.operate(ctx, j, watch, journal.ID(), interrupt)()
	if run, err = drive(ctx, j.organism, j.host, journal.Header.Args, journal); err != nil {
		return run, nil, err
	}
	return run, statusOf(run.receipt, ctx.Err() != nil), nil
}

// operate gives a person mission control, or else lines to read, until stop is called.
func (p *pipelineProject) operate(ctx context.Context, j *job, watch *mission.Watch, run string, interrupt func()) (stop func()) {
	hasPerson := p.stderr.isTerminal && stdinIsTerminal() && p.flags.job.answers.gateCmd == ""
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
	desk := p.openDesk(ctx, watch, run, &tasks)
	if hasPerson && terminal.IsScreen(os.Stderr) && !p.flags.plain {
		var left atomic.Bool
		j.host.Linger = func() bool { return !left.Load() }
		tasks.Go(func() {
			interrupted, err := watch.Control(ctx, desk)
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
			notice("%s waits for you at %s", board.GateOf(r).Kind.Subject(), cmp.Or(desk.GateURL, r.Path))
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

// openDesk serves the studio until ctx ends. A run can do without it.
func (p *pipelineProject) openDesk(ctx context.Context, watch *mission.Watch, run string, tasks *sync.WaitGroup) mission.Desk {
	server, err := p.serveStudio(ctx, watch, tasks)
	desk := mission.Desk{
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
		desk.GateURL = server.URL(pipelinepage.GatePath)
	}
	return desk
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

// writeReports brings the folder up to date with a run that no process is
// driving, and returns the files that it had to write. If the run cannot be
// replayed, the state is nil and only the receipt is written.
func writeReports(r *receipt.Receipt, run string) (state *board.State, written []string, err error) {
	files := board.NoFiles()
	if state, err = board.Project(r, cells.Builtins(), board.Run{ID: run}); err == nil {
		files = state.Files()
	}
	files[board.ReceiptFile] = receiptFile(r)
	written, unwritten := files.Write(board.Folder)
	return state, written, errors.Join(err, unwritten)
}

// printTotals closes the news of a run.
func printTotals(p *printer, s *board.State) {
	var totals []string
	for _, figure := range s.Figures() {
		totals = append(totals, strings.ToLower(figure.Label)+": "+figure.Value)
	}
	if p.line("%s", strings.Join(totals, ", ")); s.HasEnded() {
		folder, _ := filepath.Abs(board.Folder) // the command may have been given anywhere in the project
		p.line("the report is %s", filepath.Join(folder, board.FinalPage))
	}
}

func (a *app) pipelineStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show how this project's pipeline stands, and what it has cost",
		Long: `Show the phases, tasks, changed files and cost of this project's pipeline, and what to
do next. Any file of .morph that is missing or damaged is written again from the run.`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.enterProject(cmd.Context(), cmd.Flags()); err != nil {
				return err
			}
			state, err := a.pipelineState(cmd.Context())
			switch {
			case state == nil:
				return err
			case a.json:
				return errors.Join(report(a.stdout, state), err)
			}
			a.printStatus(state)
			return err
		},
	}
}

// pipelineState may return both a state and the reason why its files are not written.
func (a *app) pipelineState(ctx context.Context) (*board.State, error) {
	run, found, err := a.currentPipeline(ctx)
	if err != nil {
		return nil, err
	} else if !found {
		return board.NoRun(), nil
	}
	isLive := a.store.IsOwned(run.ID)
	r, err := a.receiptOf(ctx, run.ID)
	switch {
	case err != nil:
		return nil, fmt.Errorf(`cannot read the pipeline's run: %w; see "morphogen store check"`, err)
	case isLive: // so the files are its driver's to write
		return board.Project(r, cells.Builtins(), board.Run{ID: run.ID, IsLive: true})
	}
	state, written, err := writeReports(r, run.ID)
	if len(written) > 0 {
		a.stderr.line("written again from the run, as missing, damaged or out of date: %s", some(written))
	}
	return state, err
}

func (a *app) printStatus(s *board.State) {
	palette, width := terminal.Palette{}, 100
	if terminal.IsScreen(os.Stdout) {
		columns, _, _ := term.GetSize(a.stdout.fd)
		palette, width = terminal.UsersPalette(), min(width, max(40, cmp.Or(columns, 80)-1))
	}
	for _, line := range mission.Status(s, palette, width) {
		_, _ = a.stdout.out.WriteString(line + "\n") // past the printer's escaping, since it has styles and is inert
	}
	if next := s.Next(); next.Command != "" {
		a.stdout.line("\n%s: %s", next.To, view.Flat(next.Command))
	}
}
