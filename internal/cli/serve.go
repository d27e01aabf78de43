package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"
	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/internal/studio/workspace"
)

const anyLoopbackPort = "127.0.0.1:0"

func (a *app) serveCommand() *cobra.Command {
	var f jobFlags
	var address string
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Open the studio in the browser: chats, morphs, runs and their gates",
		Long: `Serve the studio for the working folder, and print its address. The flags for
models and tools apply to the turns and runs that you start there.`,
		Example: "  morphogen serve --model ollama/qwen3",
		Args:    operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.hire(&f); err != nil { // a wrong flag is better said now than at the first run
				return err
			}
			ctx, leave := interruptible(cmd.Context())
			defer leave()
			server, launcher, err := a.newStudio(ctx, cmd.Flags())
			if err != nil {
				return err
			}
			defer launcher.finish()
			work, err := a.addWorkspace(ctx, server, launcher, cmd.Flags())
			if err != nil {
				return err
			}
			defer work.Chat.Close()
			if err := server.Listen(ctx, address); err != nil {
				return fmt.Errorf("--addr %s: %w", address, err)
			}
			if err := a.printStudioURL(server.URL("/")); err != nil {
				return err
			}
			if !noOpen {
				go func() {
					if err := a.browse(server, "/"); err != nil {
						notice("%v", err)
					}
				}()
			}
			tasks, ctx := errgroup.WithContext(ctx)
			tasks.Go(func() error { return work.Run(ctx) })
			tasks.Go(func() error { return server.Serve(ctx) })
			return tasks.Wait()
		},
	}
	f.addFlags(cmd)
	cmd.Flags().StringVar(&address, "addr", anyLoopbackPort, "the loopback `address` to listen on; the port 0 picks a free one")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "leave the browser closed")
	return cmd
}

// newStudio returns a studio whose runs take those of the flags that run has.
// The launcher's finish interrupts them, as the end of ctx does, and waits for their receipts.
func (a *app) newStudio(ctx context.Context, flags *pflag.FlagSet) (*studio.Server, *launcher, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	s, err := a.openStore()
	if err != nil {
		return nil, nil, err
	}
	launcher := newLauncher(ctx, a, flags)
	return studio.New(studio.Config{Store: s, Folder: folder, Reader: storedRuns{a}, Decider: storedRuns{a}, Launcher: launcher}), launcher, nil
}

// addWorkspace gives a studio its chats and its morphs.
func (a *app) addWorkspace(ctx context.Context, server *studio.Server, l *launcher, flags *pflag.FlagSet) (*workspace.Workspace, error) {
	runtime, err := a.morphRuntime(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := feed.UserKeys()
	if err != nil {
		return nil, err
	}
	tabs, err := a.openChat(ctx, flags, &a.morphs.bus)
	if err != nil {
		return nil, err
	}
	return workspace.New(server, workspace.Config{
		Chat: tabs, Morphs: runtime, Keys: keys, LayoutFile: filepath.Join(a.dir, "workspace.json"),
		Frames: func(icon func(string) g.Node) *viewframe.Frames { return a.viewFrames(runtime, l, tabs, icon) },
	}), nil
}

func (a *app) printStudioURL(url string) error {
	if a.json {
		if err := report(a.stdout, struct {
			URL string `json:"url"`
		}{url}); err != nil {
			return err
		}
	} else {
		a.stderr.line("the studio is at this address, until Ctrl-C; whoever has it can start runs and answer gates")
		a.stdout.line("%s", url)
	}
	return a.stdout.flush()
}

// browse keeps its invitation with the store, since a sandboxed browser has a temporary folder of its own.
func (a *app) browse(server *studio.Server, page string) error {
	invitation, err := server.Invite(a.dir, page)
	if err != nil {
		return err
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if browser.OpenURL(invitation) != nil {
		return errors.New("no browser could be opened, so open the address yourself")
	}
	return nil
}
