package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/organism/document"
)

// operands accepts least to most of them, and otherwise shows the usage line.
func operands(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s; see %q", cmd.UseLine(), cmd.CommandPath()+" --help")
		}
		return nil
	}
}

func flagError(cmd *cobra.Command, err error) error {
	hint := fmt.Sprintf("see %q", cmd.CommandPath()+" --help")
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		if near := document.Suggest("--"+unknown.GetSpecifiedName(), known); near != "" {
			hint = near
		}
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// family returns a command that only holds others. Unlike cobra's default, it
// fails when it is given none of them.
func family(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs}
	cmd.AddCommand(members...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var names []string
		for _, member := range members {
			names = append(names, member.Name())
		}
		if len(args) == 0 {
			return fmt.Errorf("%s needs a command; %s", cmd.CommandPath(), document.Suggest("", names))
		}
		if args[0] == "help" {
			return cmd.Help()
		}
		return fmt.Errorf("%s has no command %q; %s", cmd.CommandPath(), args[0], document.Suggest(args[0], names))
	}
	return cmd
}

// completeFiles offers the files that manifests are kept in.
func completeFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"json", "yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

// redoSignpost answers those who take the word in the manual for a command.
func redoSignpost() *cobra.Command {
	return &cobra.Command{
		Use: "redo", Hidden: true, DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New(`a redo is a run from an earlier one: "morphogen run MANIFEST --from RUN --redo CELL"`)
		},
	}
}
