package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/toolbox"
)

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
