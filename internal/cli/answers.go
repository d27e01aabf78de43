package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/scheduler"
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
	flags.StringVar(&f.agent, "agent", "", "a coding `agent` that answers, and is handed --model: pi, acp:COMMAND or "+noAgent)
	flags.StringVar(&f.responses, "responses", "", "a `file` of scripted answers for models and gates")
	flags.StringVar(&f.executorCmd, "executor-cmd", "", "a shell `command` that answers model calls")
	flags.StringVar(&f.executors, "executors", "", "a `file` of named shell commands, among which a cell's route picks")
	flags.StringVar(&f.gateCmd, "gate-cmd", "", "a shell `command` that answers gates")
}

func (f *answers) roster(box *toolbox) (*roster, error) {
	responses, unreadResponses := readWith(f.responses, script.Read)
	commands, unreadCommands := readWith(f.executors, command.ReadExecutors)
	if err := errors.Join(unreadResponses, unreadCommands); err != nil {
		return nil, err
	}
	r := &roster{responses: responses, box: box}
	add := func(c command.Command) {
		c.Secrets, c.Env = box.secrets, box.passEnv
		r.executors = append(r.executors, config.Executor{Name: c.Name, Execute: c.Model})
	}
	if f.executorCmd != "" {
		add(command.Command{Name: "cmd", Shell: f.executorCmd})
	}
	if f.model != "" || f.hasAgent() {
		e, err := f.chosenModel(box)
		if err != nil && f.hasAgent() {
			return nil, fmt.Errorf("--agent: %w", err)
		} else if err != nil {
			return nil, fmt.Errorf("--model: %w", err)
		}
		r.executors = append(r.executors, e)
	}
	for _, c := range commands {
		add(c)
	}
	for _, e := range box.config.Executors {
		// Prices and receipts go by name.
		if e.Name != f.model && slices.ContainsFunc(r.executors, func(other config.Executor) bool { return other.Name == e.Name }) {
			return nil, fmt.Errorf("%s: the executor %q has the name of one that a flag gives; rename it", box.config.Path, e.Name)
		}
	}
	r.fromFlags, r.executors = len(r.executors), append(r.executors, box.config.Executors...)
	return r, nil
}

func (f *answers) hasAgent() bool { return f.agent != "" && f.agent != noAgent }

func (f *answers) chosenModel(box *toolbox) (config.Executor, error) {
	var names []string
	for _, e := range box.config.Executors {
		if names = append(names, e.Name); e.Name == f.model && box.held {
			return e, box.untrusted("the executor " + e.Name)
		} else if e.Name == f.model {
			return e, nil
		}
	}
	if f.hasAgent() {
		return box.outsideAgent(f.agent, f.model)
	}
	if len(names) > 0 && !strings.Contains(f.model, "/") {
		return config.Executor{}, fmt.Errorf("%q is neither PROVIDER/ID nor an executor of %s; %s", f.model, box.config.Path, document.Suggest(f.model, names))
	}
	return config.Provider(f.model, model.Endpoint{Name: f.model}, box.secrets)
}

// gates returns who decides: scripted answers, and then the command.
func (f *answers) gates(r *roster) scheduler.Executor {
	return func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		answer, err := scheduler.Answer{}, scheduler.ErrWaiting
		if r.responses != nil {
			answer, err = r.responses.Gate(ctx, request)
		}
		if errors.Is(err, scheduler.ErrWaiting) && f.gateCmd != "" {
			decide := command.Command{Name: "gate-cmd", Shell: f.gateCmd, Secrets: r.box.secrets, Env: r.box.passEnv}
			return r.box.secrets.Guard(decide.Gate)(ctx, request)
		}
		return answer, err
	}
}
