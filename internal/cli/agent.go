package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/config"
)

const (
	// noAgent lets a run that began with --agent go on without it.
	noAgent      = "none"
	relayCommand = "relay-tools"
)

// outsideAgent returns the executor for --agent, with a model that may be "".
func (b *toolbox) outsideAgent(flag, model string) (config.Executor, error) {
	var program outside.Program
	name, line, _ := strings.Cut(flag, ":")
	switch {
	case flag == "pi":
		program = outside.Pi{Model: model, Secrets: b.secrets}
	case name == "acp" && strings.TrimSpace(line) != "":
		self, err := os.Executable()
		if err != nil {
			return config.Executor{}, err
		}
		program = outside.ACP{
			Command: command.Command{Shell: line, Env: b.passEnv, Secrets: b.secrets}, Model: model, Relay: []string{self, relayCommand},
			Locate: func(tree string) (string, error) { return b.locate(tree) }, // which a pipeline sets later
		}
	default:
		return config.Executor{}, fmt.Errorf("%q is no agent; write pi, acp:COMMAND or %s", flag, noAgent)
	}
	name = strings.TrimSuffix(name+":"+model, ":")
	agent := outside.New(name, program)
	b.agents = append(b.agents, agent)
	return config.Executor{Name: name, Execute: agent.Execute, Agent: agent}, nil
}

// offerWorkspace adds the workspace tools, with one tree.
func (b *toolbox) offerWorkspace(folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace %s: there is no such folder", folder)
	}
	b.locate = func(tree string) (string, error) {
		if tree != "." {
			return "", errors.New(`the tree of --workspace is named "."`)
		}
		return folder, nil
	}
	b.add(false, workspace.Tools(b.locate)...)
	return nil
}

func noWorkspace(string) (string, error) { return "", errors.New("name its folder with --workspace") }

func (a *app) relayToolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: relayCommand + " SOCKET", Short: "Serve a cell's tools to the ACP agent that starts this", Hidden: true, Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return outside.Relay(cmd.Context(), args[0], os.Stdin, os.Stdout)
		},
	}
}
