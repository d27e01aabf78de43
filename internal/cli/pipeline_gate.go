package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A shownGate is all that another program needs to ask a person, and to record
// their answer with approve.
type shownGate struct {
	Store   string        `json:"store"`
	Run     string        `json:"run"`
	Path    string        `json:"path"`
	Title   string        `json:"title"`
	Text    string        `json:"text"`
	Choices []shownChoice `json:"choices"`

	howToSettle string
}

type shownChoice struct {
	Label     string `json:"label"`
	Title     string `json:"title"`
	Effect    string `json:"effect"`
	NeedsNote bool   `json:"needsNote"`
}

const narrowestGate = 40

func (a *app) pipelineGateCommand() *cobra.Command {
	var width int
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Show the gate at which the pipeline waits",
		Args:  operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			gate, err := a.waitingGate(cmd.Context(), cmd.Flags(), max(width, narrowestGate))
			switch {
			case err != nil:
				return err
			case a.json:
				return report(a.stdout, gate)
			case gate == nil:
				a.stderr.line("the pipeline waits at no gate")
			default:
				a.stdout.line("%s\n\n%s", gate.Text, gate.howToSettle)
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&width, "width", 76, fmt.Sprintf("the `columns` that the text may take; fewer than %d count as that many", narrowestGate))
	return cmd
}

// waitingGate returns nil if there is none.
func (a *app) waitingGate(ctx context.Context, flags *pflag.FlagSet, width int) (*shownGate, error) {
	if _, err := a.enterProject(ctx, flags); err != nil {
		return nil, err
	}
	run, found, err := a.currentPipeline(ctx)
	if !found {
		return nil, err
	}
	s, err := a.snapshotOf(ctx, run.ID)
	if err != nil && !errors.Is(err, store.ErrFinished) {
		return nil, err
	}
	for _, r := range s.Waits {
		if !r.Kind.IsDecision() {
			continue
		}
		gate := board.GateOf(r)
		shown := &shownGate{
			Run: run.ID, Path: r.String(), Title: gate.Kind.Title(), howToSettle: howToSettle(run.ID+a.storeFlag, r),
			Text: strings.Join(gate.Doc().Lines(terminal.Palette{}, width), "\n"),
		}
		for _, c := range gate.Choices() {
			shown.Choices = append(shown.Choices, shownChoice{c.Label, view.Flat(c.Title), c.Effect, c.NeedsNote})
		}
		shown.Store, err = filepath.Abs(a.dir)
		return shown, err
	}
	return nil, nil
}

// checkPipelineNote passes the gates of any other run.
func (a *app) checkPipelineNote(ctx context.Context, run string, gate *scheduler.Request, choice value.Value, note string) error {
	if current, _ := a.store.Slot(ctx, board.Slot, ""); current.TextOrEmpty() != run { // a slot that cannot be read names no run
		return nil
	}
	return board.GateOf(gate).CheckNote(choice.TextOrEmpty(), note)
}
