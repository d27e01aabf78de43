// Package cli is the morphogen command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	_ "github.com/morphogen-go/morphogen/internal/cli/heap" // for a quicker start
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/store"
)

// An exitStatus ends a command that has already said what there is to say.
// Every other error is bad usage or input.
type exitStatus int

const (
	exitFailed      exitStatus = 1 // the run failed, or the answer is no
	exitBadInput    exitStatus = 2
	exitWaiting     exitStatus = 3
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is what the commands of one invocation share.
type app struct {
	stdout, stderr *printer
	dir            string // of the store
	storeFlag      string // what a command in a hint needs to find it from the user's folder
	json           bool
	store          *store.Store   // once it is open
	dial           remote.Dial    // nil unless Temporal's SDK is linked in
	mirror         *remote.Mirror // once the command has reached Temporal
	cleanups       []func()
	layer          layerState
	morphs         morphState
}

// Main runs the command line of the process, and returns its exit status.
func Main() int { return MainWith(nil) }

// MainWith is [Main] for a program that can reach Temporal by itself.
func MainWith(dial remote.Dial) int {
	stdout := newPrinter(os.Stdout, nil)
	a := &app{stdout: stdout, stderr: newPrinter(os.Stderr, stdout), dial: dial}
	err := a.rootCommand().ExecuteContext(context.Background())
	a.close()
	status, said := errors.AsType[exitStatus](err)
	if lost := a.stdout.flush(); lost != nil && (err == nil || said) {
		err, said = fmt.Errorf("cannot write the output: %w", lost), false
	}
	if err != nil && !said {
		a.stderr.line("%v", err)
		status = exitBadInput
	}
	return int(status)
}

func (a *app) close() {
	for _, cleanup := range a.cleanups {
		cleanup()
	}
	if a.store != nil {
		_ = a.store.Close() // everything is committed by now
	}
}

// Commands returns the tree of commands, to describe and not to run.
func Commands() *cobra.Command { return new(app).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "morphogen",
		Short: "Run agent workflows as typed graphs, and verify their receipts",
		Long: `Morphogen runs agent workflows that are typed graphs. Every run leaves a receipt,
which replays offline.

Start with "morphogen demo", or "morphogen init" in an empty folder.

Exit status: 0 done; 1 the run failed or the receipt diverged; 2 bad usage or
input; 3 waiting for a person.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(flagError)
	a.dir = store.DefaultFolder
	root.PersistentFlags().Var(dirFlag{a}, "dir", "the `folder` of the store")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "report as JSON")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Getting started", a.demoCommand(), a.initCommand(), a.schemaCommand())
	group("Runs", a.runCommand(), a.resumeCommand(), a.cancelCommand(), a.showCommand(), a.diffCommand(), a.runsCommand())
	group("The coding pipeline", a.pipelineCommand())
	group("Morphs", a.morphCommand(), a.keysCommand())
	group("People", a.serveCommand(), a.gatesCommand(), a.approveCommand(), a.resolveCommand())
	group("Receipts", a.verifyCommand(), a.testCommand(), a.signCommand(), a.receiptCommand())
	group("Comparing organisms", a.benchCommand(), a.foundryCommand(), a.suiteCommand())
	group("Manifests", a.checkCommand(), a.explainCommand(), a.graphCommand(), a.digestCommand(), a.packCommand(), a.unpackCommand())
	group("Models and tools", a.toolsCommand(), a.doctorCommand(), a.trustCommand())
	group("Organisms as tools", a.mcpCommand(), a.callCommand(), a.toolDefCommand())
	group("Many machines", a.workerCommand())
	group("The store", a.storeCommand(), a.slotCommand(), a.manifestsCommand(), a.gcCommand())
	root.AddCommand(a.relayToolsCommand(), redoSignpost())
	a.reachTemporal(root)
	return root
}

// A dirFlag is --dir, which the commands in hints must repeat.
type dirFlag struct{ app *app }

func (f dirFlag) String() string { return f.app.dir }
func (f dirFlag) Type() string   { return "string" }

func (f dirFlag) Set(dir string) error {
	if dir == "" { // as from a variable that is not set
		return errors.New(`it is empty; write "." for this folder`)
	}
	f.app.dir, f.app.storeFlag = dir, " --dir "+view.ShellWord(dir)
	return nil
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// openStore opens the store, and creates it if there is none.
func (a *app) openStore() (*store.Store, error) {
	if a.store == nil {
		opened, err := store.Open(a.dir)
		if err != nil {
			return nil, err
		}
		a.store = opened
	}
	return a.store, nil
}

// readStore calls read if there is a store, so that a command that only reads
// creates none. Without one it returns the zero T.
func readStore[T any](a *app, read func(*store.Store) (T, error)) (T, error) {
	var nothing T
	if a.store == nil && !store.Exists(a.dir) {
		return nothing, nil
	}
	s, err := a.openStore()
	if err != nil {
		return nothing, err
	}
	return read(s)
}
