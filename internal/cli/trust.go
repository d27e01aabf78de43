package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (a *app) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust [CONFIG]",
		Short: "Allow this folder's " + config.FileName + " to run commands and use keys, and its morphs to read feeds",
		Long: `Record, in your own config folder, that this folder's ` + config.FileName + ` may run its
commands, send keys to its servers and open its folders. Read it first. Any
change to those parts holds it again.

It also trusts the folder as a repository: morphs may read their feeds there, and
use what you approve of each.

With the CONFIG of a bench or foundry, it trusts that file's executors, and nothing else.`,
		Args: operands(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 && filepath.Clean(args[0]) != config.FileName {
				return a.trustStudy(args[0], revoke)
			}
			return a.trust(revoke)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw the trust")
	return cmd
}

func (a *app) trust(revoke bool) error {
	c, err := config.Read(config.FileName, secret.NewKeeper(os.Environ()))
	hasConfig := !errors.Is(err, fs.ErrNotExist)
	if hasConfig && err != nil {
		if !revoke {
			return err
		}
		c = &config.Config{Path: config.FileName} // a broken file must not keep its trust
	}
	catalog, err := a.catalog()
	if err == nil {
		err = catalog.Trust(!revoke)
	}
	switch {
	case err != nil:
		return err
	case hasConfig:
		return a.trustConfig(c, revoke)
	case a.json:
		return report(a.stdout, map[string]bool{"trusted": !revoke})
	case revoke:
		a.stdout.line("this repository is no longer trusted")
	default:
		a.stdout.line("this repository is trusted, so its morphs may read their feeds; it has no %s", config.FileName)
	}
	return nil
}

func (a *app) trustConfig(c *config.Config, revoke bool) error {
	record := c.Trust
	if revoke {
		record = c.Revoke
	}
	if err := record(); err != nil {
		return err
	}
	switch {
	case a.json:
		return report(a.stdout, struct {
			Trusted     bool         `json:"trusted"`
			Fingerprint value.Digest `json:"fingerprint"`
		}{!revoke, c.Fingerprint()})
	case revoke:
		a.stdout.line("%s is no longer trusted", c.Path)
	default:
		a.stdout.line("%s is trusted as it stands, with the fingerprint %s", c.Path, short(c.Fingerprint()))
		for _, part := range []string{"executors", "tools", "mcp", "folders"} {
			for name, definition := range c.Powers().Get(part).Members() {
				a.stdout.line("  %s", value.Clip(view.Flat(part+"."+name+": "+gistOfPower(definition).String()), 400))
			}
		}
	}
	return nil
}

// gistOfPower leaves out the signature of a tool, so that what it runs is in view.
func gistOfPower(definition value.Value) value.Value {
	if definition.Kind() == value.KindObject {
		for _, key := range organism.SignatureKeys() {
			definition = definition.With(key, value.Value{})
		}
	}
	return definition
}
