package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/feed/engine"
	"github.com/morphogen-go/morphogen/internal/morphs"
)

const agentVariable = shell.AgentVariable

func (a *app) morphCommand() *cobra.Command {
	cmd := family("morph", "Change the studio, and govern agents, with one JSON file",
		a.morphListCommand(), a.morphNewCommand(), a.morphInstallCommand(), a.morphCheckCommand(), a.morphCompileCommand(), a.morphReachCommand(),
		a.morphSwitchCommand("on", true), a.morphSwitchCommand("off", false), a.morphApproveCommand(), a.morphRevokeCommand(),
		a.morphHideCommand("hide", "Hide a morph from agents, in this project", true), a.morphHideCommand("unhide", "Let agents see a hidden morph again", false),
		a.morphCopyCommand(), a.morphMoveCommand(), a.morphDeleteCommand(),
		a.morphBoardCommand(), a.morphDebugCommand(), a.morphPressCommand(), a.morphSimulateCommand(), a.morphWatchCommand(),
		a.morphSetCommand(), a.morphEventsCommand(),
		a.morphImportCommand(), a.morphExportCommand(), a.morphSignCommand(), a.morphSchemaCommand(), a.morphGuideCommand(),
		a.morphShotCommand(), a.morphLookupCommand(), a.morphMCPCommand(), a.morphHookCommand(),
	)
	cmd.Aliases = []string{"cells"}
	trust := cmd.PersistentFlags().Bool("trust", false, "trust this repository first, so that its morphs may use the network")
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !*trust {
			return nil
		}
		catalog, err := a.catalog()
		if err != nil {
			return err
		}
		return catalog.Trust(true)
	}
	return cmd
}

// morphState is what the commands of one invocation share of morphs. Each part is
// made at its first use, which must come before any goroutine that uses it.
type morphState struct {
	bus     bus.Bus
	catalog *morphs.Catalog
	feeds   *feed.Client
	engine  *engine.Engine
	secrets *secret.Keeper
	runtime *morphs.Runtime
}

// catalog returns the morphs of the working folder. An agent's shell gets no
// hidden one, and can make none of the user's choices.
func (a *app) catalog() (*morphs.Catalog, error) {
	if a.morphs.catalog == nil {
		catalog, err := morphs.OpenCatalog(".")
		if err != nil {
			return nil, err
		}
		if a.morphs.catalog = catalog; os.Getenv(agentVariable) != "" {
			a.morphs.catalog = catalog.ForAgent()
		}
	}
	return a.morphs.catalog, nil
}

// morphFeeds returns the client through which morphs reach anything, and the
// secrets that are our own. It opens no store.
func (a *app) morphFeeds() (*feed.Client, *secret.Keeper, error) {
	if a.morphs.feeds == nil {
		catalog, err := a.catalog()
		if err != nil {
			return nil, nil, err
		}
		box, err := a.openToolbox(toolFlags{}) // which reads the names of those from the config
		if err != nil {
			return nil, nil, err
		}
		keys, err := feed.UserKeys()
		if err != nil {
			return nil, nil, err
		}
		a.morphs.secrets = box.Secrets
		a.morphs.feeds = feed.New(feed.Config{Project: catalog.Folders().Project, Secrets: box.Secrets, Keys: keys})
	}
	return a.morphs.feeds, a.morphs.secrets, nil
}

// morphRuntime opens the store. The runtime is closed when the command ends.
func (a *app) morphRuntime(context.Context) (*morphs.Runtime, error) {
	if a.morphs.runtime == nil {
		feeds, secrets, err := a.morphFeeds()
		if err != nil {
			return nil, err
		}
		s, err := a.openStore()
		if err != nil {
			return nil, err
		}
		if a.morphs.engine, err = a.openEngine(s); err != nil {
			return nil, err
		}
		a.morphs.runtime = morphs.NewRuntime(morphs.Config{Catalog: a.morphs.catalog, Store: s, Feeds: feeds.With(a.morphs.engine), Secrets: secrets, Bus: &a.morphs.bus})
		a.cleanups = append(a.cleanups, a.morphs.runtime.Close)
	}
	return a.morphs.runtime, nil
}
