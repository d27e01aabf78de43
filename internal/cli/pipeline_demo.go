package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) pipelineDemoCommand() *cobra.Command {
	var f pipelineFlags
	var ask bool
	cmd := &cobra.Command{
		Use:   "demo DIR",
		Short: "Build a small program in a new repository, with scripted answers",
		Long: `Build a small shell program in a new repository at DIR. The models' answers and the
approvals are scripted, so it needs no key and no input. Git and the tests are real.`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.pipelineDemo(cmd.Context(), args[0], &f, ask) },
	}
	f.addFlags(new(cobra.Command))
	cmd.Flags().BoolVar(&ask, "ask", false, "leave the approvals to you")
	return cmd
}

func (a *app) pipelineDemo(ctx context.Context, folder string, f *pipelineFlags, ask bool) error {
	if entries, err := os.ReadDir(folder); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is there already, and is no empty folder; name a new one", folder)
	}
	demo, err := pipeline.ReadDemo(!ask)
	if err != nil {
		return err
	}
	script := filepath.Join(store.DefaultFolder, "demo.responses.json")
	if err := errors.Join(os.MkdirAll(folder, 0o777), a.moveTo(folder, f.set)); err != nil {
		return err
	}
	a.dir = store.DefaultFolder
	err = errors.Join(forge.Hide(a.dir), writeFile(script, []byte(demo.Responses.String())), f.set.Set("responses", script), writeFile("README.md", []byte(demo.Readme)))
	if err == nil {
		err = forge.Create(ctx, ".", "Start the project")
	}
	if err != nil {
		return err
	}
	scripted := "The models' answers and the approvals are scripted"
	if ask {
		scripted = "The models' answers are scripted"
	}
	a.stderr.line("A demo in %s. %s; git and the tests are real.", folder, scripted)
	return a.inProject(ctx, f, func(p *pipelineProject) error {
		if a.stderr.isTerminal {
			p.adjust = slowDown
		}
		err := p.run(ctx, demo.Idea, pipeline.ShipPhase)
		if err == nil {
			a.stderr.line("replay it with \"morphogen verify %s\"", filepath.Join(folder, board.Folder, board.ReceiptFile))
		}
		return err
	})
}

// slowDown gives a person the time to see each scripted answer come.
func slowDown(host *scheduler.Host) {
	answer := host.Model
	host.Model = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		time.Sleep(250 * time.Millisecond)
		return answer(ctx, r)
	}
}
