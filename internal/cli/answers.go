package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/scheduler"
)

// answers are the flags that say who answers models and gates.
type answers struct {
	responses   string
	executorCmd string
	executors   string
	gateCmd     string
	concurrency int
}

func (f *answers) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.responses, "responses", "", "a `file` of scripted answers for models and gates")
	flags.StringVar(&f.executorCmd, "executor-cmd", "", "a shell `command` that answers model calls")
	flags.StringVar(&f.executors, "executors", "", "a `file` of named shell commands, among which a cell's route picks")
	flags.StringVar(&f.gateCmd, "gate-cmd", "", "a shell `command` that answers gates")
	flags.IntVar(&f.concurrency, "concurrency", scheduler.DefaultConcurrency, "how many effects may be out at once")
}

// host wires the executors. It also returns the scripted responses, if any.
func (f *answers) host(tools map[string]scheduler.Executor) (scheduler.Host, *script.Responses, error) {
	host := scheduler.Host{Tools: tools, Concurrency: f.concurrency}
	if f.concurrency < 1 {
		return host, nil, fmt.Errorf("--concurrency %d: it must be at least 1", f.concurrency)
	}
	responses, unreadResponses := readWith(f.responses, script.Read)
	commands, unreadCommands := readWith(f.executors, command.ReadExecutors)
	if err := errors.Join(unreadResponses, unreadCommands); err != nil {
		return host, nil, err
	}
	if f.executorCmd != "" {
		commands = append([]command.Command{{Name: "cmd", Shell: f.executorCmd}}, commands...)
	}

	var models []command.Named
	var gates []scheduler.Executor
	if responses != nil {
		models, gates = append(models, command.Named{Name: "scripted", Execute: responses.Model}), append(gates, responses.Gate)
	}
	for _, c := range commands {
		models = append(models, command.Named{Name: c.Name, Execute: c.Model})
	}
	if f.gateCmd != "" {
		gates = append(gates, command.Command{Name: "gate-cmd", Shell: f.gateCmd}.Gate)
	}
	host.Model, host.Gate = command.Route(models), firstDecision(gates)

	// A queue is only meaningful in declared order. And with nothing slow to
	// overlap, that order costs nothing, and makes even a failed run repeatable.
	nothingSlow := len(commands) == 0 && f.gateCmd == "" && len(tools) == 0
	if nothingSlow || responses != nil && responses.HasQueues() {
		host.Concurrency = 1
	}
	return host, responses, nil
}

// firstDecision asks each in turn until one does not leave the gate waiting.
func firstDecision(deciders []scheduler.Executor) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		for _, decide := range deciders {
			if answer, err := decide(ctx, r); !errors.Is(err, scheduler.ErrWaiting) {
				return answer, err
			}
		}
		return scheduler.Answer{}, scheduler.ErrWaiting
	}
}
