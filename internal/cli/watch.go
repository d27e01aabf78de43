package cli

import (
	"bufio"
	"context"
	"os"

	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/scheduler"
)

// watch shows a run's progress on standard error until stop is called, and asks
// about its gates if a person is there.
func (a *app) watch(ctx context.Context, j *job, f *jobFlags, run string) (stop func()) {
	hasTerminal := a.stderr.isTerminal && f.answers.gateCmd == "" // which may be using it
	pause := func() (resume func()) { return func() {} }
	switch {
	case hasTerminal && terminal.IsScreen(os.Stderr):
		screen := terminal.Show(os.Stderr, terminal.Follow(j.organism, &j.host))
		context.AfterFunc(ctx, screen.Close) // a second Ctrl-C would leave the tree behind
		stop, pause = screen.Close, screen.Pause
	case j.isSlow && !a.stderr.isTerminal:
		stop = terminal.Log(os.Stderr, terminal.Follow(j.organism, &j.host))
	default:
		stop = func() {}
	}
	if f.answers.gateCmd != "" && (a.stderr.isTerminal || stdinIsTerminal()) {
		terminal.AskInOrder(&j.host)
	} else if hasTerminal && stdinIsTerminal() {
		stopAsking, stopShowing := a.promptAtGates(ctx, j, run, pause, printQuestion), stop
		stop = func() { stopAsking(); stopShowing() }
	}
	return stop
}

func (a *app) promptAtGates(ctx context.Context, j *job, run string, pause func() (resume func()), show func(*printer, *scheduler.Request)) (stop func()) {
	prompter := &prompter{app: a, run: run, out: newPrinter(os.Stderr, nil), input: bufio.NewReader(os.Stdin), pause: pause, show: show}
	j.host.Linger = prompter.isAsking
	terminal.AskInOrder(&j.host)
	terminal.Hook(&j.host, scheduler.Host{Waiting: func(r *scheduler.Request) { prompter.add(ctx, r) }})
	return func() { prompter.finish(ctx) }
}
