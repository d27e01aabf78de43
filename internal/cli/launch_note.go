package cli

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/config"
)

// A launch is what the store keeps about how a run began.
type launch struct {
	parent string
	note   *launchNote // nil if there is nothing to say
}

// A launchNote lets resume use the flags that a run began with. Those name
// commands, and a store may have come with a clone, so the note is signed with
// a key that only this user has, for this run in this store.
type launchNote struct {
	Folder string      `json:"folder"`
	Flags  [][2]string `json:"flags"`
	// Partial says that a flag held a secret, so that none was kept.
	Partial   bool   `json:"partial,omitzero"`
	Signature []byte `json:"signature,omitzero"`
}

// The run itself holds what these flags gave, or they concern one invocation.
func isKeptFlag(name string) bool {
	return !slices.Contains([]string{"arg", "args", "dir", "json", "dry-run", "wait", "plain", "widget"}, name) && !strings.HasPrefix(name, "max-")
}

// pathFlags are those whose values are relative to the working folder.
var pathFlags = []string{"responses", "executors", "tools", "config", "modules", "manifests", "transports", "output", "sign", "allow-read", "allow-write", "workspace"}

func valuesOf(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func newLaunchNote(flags *pflag.FlagSet, secrets *secret.Keeper) *launchNote {
	note := new(launchNote)
	note.Folder, _ = os.Getwd() // without it, resume stays where it is
	if flags.Lookup("output") == nil {
		note.Flags = append(note.Flags, [2]string{"output", "-"})
	}
	flags.Visit(func(flag *pflag.Flag) {
		for _, v := range valuesOf(flag) {
			if isKeptFlag(flag.Name) {
				note.Flags = append(note.Flags, [2]string{flag.Name, v})
				note.Partial = note.Partial || secrets.Blank(v) != v
			}
		}
	})
	if note.Partial {
		note.Flags = nil
	}
	return note
}

// signature is nil where the user has no config folder to keep a key in.
func (n launchNote) signature(storeDir, id string) []byte {
	key, err := config.UserKey()
	dir, unresolved := filepath.Abs(storeDir)
	if err != nil || unresolved != nil {
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%q %q %q %q %t", dir, id, n.Folder, n.Flags, n.Partial)
	return mac.Sum(nil)
}

func (n *launchNote) seal(storeDir, id string) []byte {
	if n == nil {
		return nil
	}
	sealed := *n
	sealed.Signature = n.signature(storeDir, id)
	text, _ := json.Marshal(sealed) // a flag that is not UTF-8 leaves a note that resume cannot read
	return text
}

// openLaunchNote reports whether a note is whole, and was signed by this user for this run.
func (a *app) openLaunchNote(sealed []byte, id string) (note launchNote, trusted bool) {
	note, signed := a.openSigned(sealed, id)
	return note, signed && !note.Partial
}

func (a *app) openSigned(sealed []byte, id string) (note launchNote, signed bool) {
	if json.Unmarshal(sealed, &note) != nil {
		return note, false
	}
	signature := note.signature(a.dir, id)
	return note, signature != nil && hmac.Equal(signature, note.Signature)
}

// restoreFlags sets the flags that the run began with and that were not given
// now, and goes to the folder where it began.
func (a *app) restoreFlags(sealed []byte, id string, flags *pflag.FlagSet) error {
	note, trusted := a.openLaunchNote(sealed, id)
	if !trusted {
		unread := len(sealed) > 0 && json.Unmarshal(sealed, new(launchNote)) != nil
		given := false
		flags.Visit(func(flag *pflag.Flag) { given = given || isKeptFlag(flag.Name) })
		switch {
		case given || !unread && !note.Partial && len(note.Flags) == 0:
			return nil
		case note.Partial:
			return errors.New("the run's flags held a secret, so they were not kept; give them to resume again")
		}
		return errors.New("the run began in another store or as another user, so its flags are not trusted; give resume those that it should have, or -o FILE if it needs none")
	}
	if err := a.moveTo(note.Folder, flags); err != nil {
		return err
	}
	given := map[string]bool{}
	flags.Visit(func(flag *pflag.Flag) { given[flag.Name] = true })
	for _, flag := range note.Flags {
		if !given[flag[0]] && flags.Lookup(flag[0]) != nil {
			if err := flags.Set(flag[0], flag[1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveTo changes the working folder, and keeps the paths in flags true.
func (a *app) moveTo(folder string, flags *pflag.FlagSet) (err error) {
	here, err := os.Getwd()
	if err != nil || folder == here || folder == "" {
		return err
	}
	anchor := func(path string) string {
		if filepath.IsAbs(path) || path == "-" {
			return path
		}
		return filepath.Join(here, path)
	}
	a.dir = anchor(a.dir)
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(pathFlags, flag.Name) {
			return
		}
		paths := valuesOf(flag)
		for i := range paths {
			paths[i] = anchor(paths[i])
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			err = errors.Join(err, list.Replace(paths))
		} else {
			err = errors.Join(err, flag.Value.Set(paths[0]))
		}
	})
	if err := os.Chdir(folder); err != nil {
		return fmt.Errorf("the run began in a folder that is gone: %w", err)
	}
	return err
}
