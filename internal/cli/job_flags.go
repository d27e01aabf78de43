package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// jobFlags are the flags of every command that runs organisms.
type jobFlags struct {
	sources     sources
	tools       toolFlags
	answers     answers
	budgets     map[string]*string // by key
	concurrency int
	// withoutBudgets is for resume: recorded refusals must keep their cause.
	withoutBudgets bool
	// reuses says that answers come from elsewhere too, so the run may need no model.
	reuses bool
}

var budgetFlags = []struct{ flag, key, usage string }{
	{"max-cost-usd", "maxCostUsd", "the most `dollars` that a run may spend on models"},
	{"max-tokens", "maxTokens", "the most `tokens` that a run may use"},
	{"max-agent-calls", "maxAgentCalls", "the most model `calls` that a run may make"},
	{"max-steps", "maxSteps", "the most `cells` that a run may start"},
	{"max-work", "maxWork", "the most work `units` that a run may use"},
}

func (f *jobFlags) addFlags(cmd *cobra.Command) {
	f.sources.addFlags(cmd)
	f.tools.addFlags(cmd)
	f.tools.addRunFlags(cmd)
	f.answers.addFlags(cmd)
	if !f.withoutBudgets {
		f.budgets = map[string]*string{}
		for _, b := range budgetFlags {
			f.budgets[b.key] = cmd.Flags().String(b.flag, "", b.usage+", in place of budgets."+b.key)
		}
	}
	cmd.Flags().IntVar(&f.concurrency, "concurrency", scheduler.DefaultConcurrency, "how many effects may be out at once")
}

// overrides returns the budgets that flags give, and those that then apply.
func (f *jobFlags) overrides(budgets organism.Budgets) (given value.Value, _ organism.Budgets, err error) {
	for _, b := range budgetFlags {
		text := f.budgets[b.key]
		if text == nil || *text == "" {
			continue
		}
		number := *text
		if strings.HasPrefix(number, ".") {
			number = "0" + number
		}
		limit, err := value.Parse([]byte(number))
		if err != nil {
			limit = value.Text(*text)
		}
		one := value.Object().With(b.key, limit)
		if budgets, err = budgets.With(document.FromValue("", one).Root()); err != nil {
			return given, budgets, fmt.Errorf("--%s: %w", b.flag, err)
		}
		given = given.With(b.key, limit)
	}
	return given, budgets, nil
}

// answers are the flags that say who answers models and gates.
type answers struct {
	responses   string
	model       string
	agent       string
	executorCmd string
	executors   string
	gateCmd     string
}

func (f *answers) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", "the model that answers, as `PROVIDER/ID` with openai, anthropic or ollama, or an executor of the config")
	flags.StringVar(&f.agent, "agent", "", "a coding `agent` that answers, and is handed --model: pi, acp:COMMAND or "+roster.NoAgent)
	flags.StringVar(&f.responses, "responses", "", "a `file` of scripted answers for models and gates")
	flags.StringVar(&f.executorCmd, "executor-cmd", "", "a shell `command` that answers model calls")
	flags.StringVar(&f.executors, "executors", "", "a `file` of named shell commands, among which a cell's route picks")
	flags.StringVar(&f.gateCmd, "gate-cmd", "", "a shell `command` that answers gates")
}

func (f *answers) roster(box *toolbox.Box) (*roster.Roster, error) {
	responses, unreadResponses := readWith(f.responses, script.Read)
	commands, unreadCommands := readWith(f.executors, command.ReadExecutors)
	if err := errors.Join(unreadResponses, unreadCommands); err != nil {
		return nil, err
	}
	return roster.New(box, roster.Choice{
		Responses: responses, ExecutorCmd: f.executorCmd, Model: f.model, Agent: f.agent, Commands: commands, GateCmd: f.gateCmd,
	})
}

// toolFlags say what the host offers to manifests.
type toolFlags struct {
	toolbox.Options
	file string // of more tools
}

func (f *toolFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Config, "config", "", "a config `file` to use, and trust, in place of ./"+config.FileName)
	flags.StringVar(&f.file, "tools", "", "a `file` of the host's tools")
	flags.StringVar(&f.Workspace, "workspace", "", "a `folder` for the workspace tools to read and change, as the tree \".\"")
}

// acceptToolsFlag lets one set of flags serve every command of a script, also
// those that need no tool's signature.
func acceptToolsFlag(cmd *cobra.Command) {
	cmd.Flags().String("tools", "", "not needed here, and not read")
}

// addRunFlags adds the flags that matter only when tools are called.
func (f *toolFlags) addRunFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.AllowRead, "allow-read", nil, "a `folder` that fs.list and fs.read may use (repeatable)")
	flags.StringArrayVar(&f.AllowWrite, "allow-write", nil, "a `folder` that fs.write may use too (repeatable)")
	flags.StringArrayVar(&f.PassEnv, "pass-env", nil, "a `variable` with a provider's key, to hand to the commands that flags name (repeatable)")
}

// openToolbox reads the config and the tools file. It starts no server.
func (a *app) openToolbox(f toolFlags) (*toolbox.Box, error) {
	box, err := toolbox.Open(f.Options)
	if err != nil {
		return nil, err
	}
	a.cleanups = append(a.cleanups, box.Close)
	if f.file == "" {
		return box, nil
	}
	doc, err := readDocument(f.file)
	if err != nil {
		return nil, err
	}
	return box, box.AddFile(doc)
}
