package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/mission"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
)

// writeReports brings the folder up to date with a run that no process is
// driving, and returns the files that it had to write. If the run cannot be
// replayed, the state is nil and only the receipt is written.
func writeReports(r *receipt.Receipt, run string) (state *board.State, written []string, err error) {
	files := board.NoFiles()
	if state, err = board.Replay(r, board.Run{ID: run}); err == nil {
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
	var widget bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how this project's pipeline stands, and what it has cost",
		Long: `Show the phases, tasks, changed files and cost of this project's pipeline, and what to
do next. Any file of .morph that is missing or damaged is written again from the run.`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.enterProject(cmd.Context(), cmd.Flags()); err != nil {
				return err
			}
			if widget {
				return a.followPipeline(cmd.Context())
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
	cmd.Flags().BoolVar(&widget, "widget", false, widgetUsage)
	return cmd
}

// storedPipeline returns no receipt if the project has no pipeline.
func (a *app) storedPipeline(ctx context.Context) (board.Run, *receipt.Receipt, error) {
	stored, found, err := a.currentPipeline(ctx)
	if !found {
		return board.Run{}, nil, err
	}
	run := board.Run{ID: stored.ID, IsLive: a.store.IsOwned(stored.ID)}
	r, err := a.receiptOf(ctx, run.ID)
	if err != nil {
		return run, nil, fmt.Errorf(`cannot read the pipeline's run: %w; see "morphogen store check"`, err)
	}
	return run, r, nil
}

// pipelineState may return both a state and the reason why its files are not written.
func (a *app) pipelineState(ctx context.Context) (*board.State, error) {
	run, r, err := a.storedPipeline(ctx)
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		return board.NoRun(), nil
	case run.IsLive: // so the files are its driver's to write
		return board.Replay(r, run)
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
