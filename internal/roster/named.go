package roster

import (
	"fmt"
	"os"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/organism/document"
)

const (
	// NoAgent lets a run that began with an outside agent go on without it.
	NoAgent = "none"
	// RelayCommand is the command of this program that serves an ACP agent its tools.
	RelayCommand = "relay-tools"
)

func isAgent(agent string) bool { return agent != "" && agent != NoAgent }

// Named returns the config's executor of a name, or else one for that PROVIDER/ID.
// With an agent, which is pi or acp:COMMAND, the name is handed to that, and may be "".
func Named(box *toolbox.Box, name, agent string) (config.Executor, error) {
	var known []string
	for _, e := range box.Config.Executors {
		if known = append(known, e.Name); e.Name == name && e.Held {
			return e, box.Config.Untrusted("the executor " + e.Name)
		} else if e.Name == name {
			return e, nil
		}
	}
	if isAgent(agent) {
		return outsideAgent(box, agent, name)
	}
	if len(known) > 0 && !strings.Contains(name, "/") {
		return config.Executor{}, fmt.Errorf("%q is neither PROVIDER/ID nor an executor of %s; %s", name, box.Config.Path, document.Suggest(name, known))
	}
	return config.Provider(name, model.Endpoint{Name: name}, box.Secrets)
}

func outsideAgent(box *toolbox.Box, written, modelName string) (config.Executor, error) {
	var program outside.Program
	name, line, _ := strings.Cut(written, ":")
	switch {
	case written == "pi":
		program = outside.Pi{Model: modelName, Secrets: box.Secrets}
	case name == "acp" && strings.TrimSpace(line) != "":
		self, err := os.Executable()
		if err != nil {
			return config.Executor{}, err
		}
		program = outside.ACP{
			Command: command.Command{Shell: line, Env: box.Env, Secrets: box.Secrets}, Model: modelName, Relay: []string{self, RelayCommand},
			Locate: func(tree string) (string, error) { return box.Locate(tree) }, // which a pipeline sets later
		}
	default:
		return config.Executor{}, fmt.Errorf("%q is no agent; write pi, acp:COMMAND or %s", written, NoAgent)
	}
	name = strings.TrimSuffix(name+":"+modelName, ":")
	agent := outside.New(name, program)
	box.Keep(agent)
	return config.Executor{Name: name, Execute: agent.Execute, Agent: agent}, nil
}
