package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism/document"
)

func (a *app) keysCommand() *cobra.Command {
	withKeys := func(run func(keys feed.Keys, args []string) error) func(*cobra.Command, []string) error {
		return func(_ *cobra.Command, args []string) error {
			keys, err := feed.UserKeys()
			if err != nil {
				return err
			}
			if len(args) > 0 && os.Getenv(agentVariable) != "" {
				return morphs.ErrUsersOwn
			}
			return run(keys, args)
		}
	}
	return family("keys", "Keep the values that morphs send as {{secret:NAME}}",
		&cobra.Command{
			Use: "list", Short: "List the names of the secrets", Args: operands(0, 0),
			RunE: withKeys(a.listKeys),
		},
		&cobra.Command{
			Use: "set NAME", Short: "Keep a secret, typed unseen or read from standard input",
			Long: `Keep a secret in your config folder, for every project. Its value is typed unseen,
or read from standard input: as an argument it would stay in the shell's history.
No command prints it again.`,
			Example: "  morphogen keys set JIRA_TOKEN\n  gh auth token | morphogen keys set GITHUB_TOKEN",
			Args: func(cmd *cobra.Command, args []string) error {
				if len(args) > 1 { // the usual refusal would quote the value
					return errors.New("give only the secret's name, and then type its value or pipe it in")
				}
				return operands(1, 1)(cmd, args)
			},
			RunE: withKeys(a.setKey),
		},
		&cobra.Command{
			Use: "remove NAME", Aliases: []string{"rm", "delete"}, Short: "Forget a secret", Args: operands(1, 1),
			RunE: withKeys(func(keys feed.Keys, args []string) error { return keys.Remove(args[0]) }),
		},
	)
}

func (a *app) listKeys(keys feed.Keys, _ []string) error {
	names, err := keys.Names()
	switch {
	case err != nil:
		return err
	case a.json:
		return report(a.stdout, names)
	case len(names) == 0:
		a.stderr.line(`no secret is set; "morphogen keys set NAME" keeps one`)
	}
	for _, name := range names {
		a.stdout.line("%s", name)
	}
	return nil
}

func (a *app) setKey(keys feed.Keys, args []string) error {
	name := args[0]
	if err := feed.CheckKeyName(name); err != nil {
		return err
	}
	typed, err := readSecret(name)
	if err == nil {
		typed, err = document.Decode(typed)
	}
	if err == nil {
		err = keys.Set(name, string(typed))
	}
	if err == nil {
		a.stderr.line("{{secret:%s}} is set", name)
	}
	return err
}

func readSecret(name string) ([]byte, error) {
	if !stdinIsTerminal() {
		return readStdin(4 * feed.MaxKeySize)
	}
	return readUnseen("The value of " + name)
}
