package config

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A config that came with a clone could run any command and send any key away.
// So the user's consent is kept where no project can put it: in their own config
// folder, as one file for each config's path that holds its fingerprint.

// OfPowers lets another file be held as a config is. powers is an object of
// what in it runs commands or sends keys.
func OfPowers(path string, powers value.Value) *Config { return &Config{Path: path, content: powers} }

// Powers returns the parts of the config that need trust, or nothing if it has
// none. Prices, comments and layout may change freely.
func (c *Config) Powers() value.Value {
	powers := c.content.With("prices", value.Value{})
	if powers.Len() == 0 {
		return value.Value{}
	}
	var order []string // which decides among them
	for _, e := range c.Executors {
		order = append(order, e.Name)
	}
	return powers.With("order", value.Texts(order))
}

// Fingerprint changes whenever the config's powers do.
func (c *Config) Fingerprint() value.Digest { return c.Powers().Digest() }

// Trusted reports whether the user has consented to the config as it now stands.
func (c *Config) Trusted() bool {
	if c.Powers().IsZero() {
		return true
	}
	record, err := c.trustRecord()
	if err != nil {
		return false
	}
	fingerprint, err := os.ReadFile(record)
	return err == nil && string(fingerprint) == c.Fingerprint().String()
}

// Untrusted is the error for something that is held with its config.
func (c *Config) Untrusted(what string) error {
	return fmt.Errorf(`%s: %s comes from this file, which is new or has changed; read it, and then run "morphogen trust"`, c.Path, what)
}

// Trust records the user's consent.
func (c *Config) Trust() error {
	record, err := c.trustRecord()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(record, []byte(c.Fingerprint().String()), 0o600)
}

// Revoke withdraws it.
func (c *Config) Revoke() error {
	record, err := c.trustRecord()
	if err == nil {
		err = os.Remove(record)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// trustRecord goes by the folder that the config stands in, and not by what it
// may link to, since its commands run there.
func (c *Config) trustRecord() (string, error) {
	home, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	folder, err := filepath.Abs(filepath.Dir(c.Path))
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	name := value.Sum([]byte(filepath.Join(folder, filepath.Base(c.Path))))
	return filepath.Join(home, "morphogen", "trusted", hex.EncodeToString(name[:])), err
}
