package feed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/cells/secret"
)

// Keys is the folder that holds the values of {{secret:NAME}}, a private file for
// each. One is read back only to be sent, or to be blanked.
type Keys string

// MaxKeySize is the most bytes that a secret may have.
const MaxKeySize = 16 << 10

// UserKeys returns the keys in the user's config folder.
func UserKeys() (Keys, error) {
	home, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	return Keys(filepath.Join(home, "morphogen", "secrets")), nil
}

// Names lists the secrets that are set, in order.
func (k Keys) Names() ([]string, error) {
	files, err := os.ReadDir(string(k))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var names []string
	for _, file := range files {
		if isKeyName(file.Name()) {
			names = append(names, file.Name())
		}
	}
	return names, err
}

// Set keeps a secret, less the space around it.
func (k Keys) Set(name, text string) error {
	text = strings.TrimSpace(text)
	if err := CheckKeyName(name); err != nil {
		return err
	}
	switch {
	case text == "":
		return errors.New("the value is empty")
	case len(text) > MaxKeySize:
		return fmt.Errorf("the value is larger than %d KB", MaxKeySize>>10)
	case strings.ContainsFunc(text, unicode.IsControl):
		return errors.New("the value holds a line break or a control character, which no header can carry")
	}
	if err := os.MkdirAll(string(k), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(string(k), name), []byte(text), 0o600)
}

// Remove forgets a secret.
func (k Keys) Remove(name string) error {
	if k.value(name) == "" {
		return fmt.Errorf("no secret is named %q", name)
	}
	return os.Remove(filepath.Join(string(k), name))
}

// Teach has a keeper blank every secret that is set.
func (k Keys) Teach(keeper *secret.Keeper) error {
	names, err := k.Names()
	for _, name := range names {
		keeper.LearnAs(name, k.value(name))
	}
	return err
}

// CheckKeyName refuses a name that no morph could use.
func CheckKeyName(name string) error {
	switch {
	case !isKeyName(name): // not quoted, since it may be a value in the wrong place
		return errors.New("a secret's name has up to 64 letters, digits and _, such as JIRA_TOKEN")
	case isOwnKey(name):
		return fmt.Errorf("no morph is given %s; Morphogen reads its own keys from the environment", name)
	}
	return nil
}

func isKeyName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(name, func(c rune) bool {
		return c > unicode.MaxASCII || c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
}

func (k Keys) value(name string) string {
	if k == "" || !isKeyName(name) {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(string(k), name)) // one that cannot be read is not set
	return string(text)
}
