package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/document"
)

func (a *app) pipelineResetCommand() *cobra.Command {
	var f pipelineFlags
	var phases []string
	for _, phase := range pipeline.Phases {
		phases = append(phases, string(phase))
	}
	cmd := &cobra.Command{
		Use:   "reset [PHASE]",
		Short: "Go back to the start of a phase, or drop the pipeline",
		Long: `Go back to the start of a PHASE, keeping the answers and approvals before it. With
none, drop the pipeline. Its branch stays, and its run stays in the store.`,
		Args:      operands(0, 1),
		ValidArgs: phases,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && !slices.Contains(phases, args[0]) {
				return fmt.Errorf("there is no phase %q; %s", args[0], document.Suggest(args[0], phases))
			}
			return a.inProject(cmd.Context(), &f, func(p *pipelineProject) error {
				switch {
				case p.past == nil:
					a.stdout.line("this project has no pipeline to reset")
					return nil
				case len(args) == 0:
					return p.drop(cmd.Context())
				}
				return p.rewind(cmd.Context(), pipeline.Phase(args[0]))
			})
		},
	}
	f.addSetupFlags(cmd)
	return cmd
}

func (p *pipelineProject) drop(ctx context.Context) error {
	if _, err := p.store.DeleteSlot(ctx, board.Slot, ""); err != nil {
		return err
	}
	p.stdout.line("the pipeline is dropped; its run, %s, stays in the store, and so does any branch that it made", p.current.ID)
	return errors.Join(p.retire(ctx), p.repo.Sweep(), p.repo.Forget(ctx), board.Clear(board.Folder))
}

func (p *pipelineProject) rewind(ctx context.Context, phase pipeline.Phase) error {
	var asked []string
	for _, e := range p.past.Effects {
		asked = append(asked, e.Path)
	}
	start := pipeline.StartOf(phase, asked)
	if start == "" {
		return fmt.Errorf("the %s phase has not begun, so there is nothing to reset", phase)
	}
	if _, err := p.recallFlags(ctx); err != nil {
		return err
	}
	recorded := p.past
	if p.flags.manifests != "" {
		recorded = nil
	}
	c, j, err := p.staffAgain(ctx, recorded)
	if err != nil {
		return err
	}
	if err := p.carryOver(ctx, c, j, func(path string) bool { return strings.HasPrefix(path, start+"/") }); err != nil {
		return err
	}
	p.stdout.line("the pipeline is back at the start of %s; go on with \"morphogen pipeline run\"", phase)
	_, _, unwritten := writeReports(p.past, p.current.ID)
	return errors.Join(p.repo.Sweep(), p.setGoal(ctx, pipeline.ShipPhase), unwritten)
}
