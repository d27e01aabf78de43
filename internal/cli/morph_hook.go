package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/store"
)

func (a *app) morphHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer one of Claude Code's hook events, to put it under the agent layer",
		Long: `Read one event of Claude Code's hook protocol on standard input, and answer it.
PreToolUse applies the guards, PostToolUse keeps hidden morphs out of results, and
UserPromptSubmit adds instructions and boards, if morphs reach every session.
PostToolUseFailure, Stop, SubagentStop and SessionEnd tell it that a command is over,
so that a morph which you save afterwards is not taken for the agent's.

If a call cannot be checked, the exit status is 2, which blocks it.`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := io.ReadAll(io.LimitReader(os.Stdin, document.MaxSize))
			if err != nil {
				return err
			}
			event, err := agentlayer.ReadHookEvent(text)
			if err == nil {
				err = a.answerHook(cmd.Context(), event)
			}
			if err != nil && !event.Blocks() {
				a.stderr.line("%v", err)
				return exitFailed
			}
			return err
		},
	}
}

func (a *app) answerHook(ctx context.Context, event agentlayer.HookEvent) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if !filepath.IsAbs(event.Dir) {
		event.Dir = filepath.Join(here, event.Dir)
	}
	layer, err := a.hostsLayer(ctx, event.Dir)
	if err != nil {
		return err
	}
	answer, err := layer.Hook(ctx, event)
	if answer == nil || err != nil {
		return err
	}
	return report(a.stdout, answer)
}

// hostsLayer goes to the project in which another host's agent works, and returns
// its layer. The agent may have gone into any of the project's folders.
func (a *app) hostsLayer(ctx context.Context, dir string) (*agentlayer.Layer, error) {
	start, err := filepath.Abs(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), dir))
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(projectAround(start)); err != nil {
		return nil, fmt.Errorf("the project's morphs cannot be read: %w", err)
	}
	return a.requireLayer(ctx)
}

// projectAround returns the nearest folder that has morphs or is a repository, or else start.
func projectAround(start string) string {
	home, _ := os.UserHomeDir() // whose morphs are global
	marks := []string{".cells", filepath.Join(store.DefaultFolder, store.MorphsFolder), filepath.Join(".empryo", "morphs"), ".git"}
	for dir := start; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(marks, func(mark string) bool { _, err := os.Lstat(filepath.Join(dir, mark)); return err == nil }) {
			return dir
		}
	}
	return start
}
