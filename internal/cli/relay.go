package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/internal/roster"
)

func (a *app) relayToolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: roster.RelayCommand + " SOCKET", Short: "Serve a cell's tools to the ACP agent that starts this", Hidden: true, Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return outside.Relay(cmd.Context(), args[0], os.Stdin, os.Stdout)
		},
	}
}
