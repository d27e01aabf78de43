package agentlayer

import (
	"cmp"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file keeps off the morphs that an agent writes, since a saved one is on unless it says otherwise.

// keepOff comes before a call is made. It sees that no morph comes on because the call writes its file.
func (l *Layer) keepOff(c Call) error {
	now, err := l.standing()
	if err != nil {
		return err
	}
	c = now.place(c)
	for _, f := range now.privacy.written(c, c.read(now.folders.Home)) {
		if id, location, ok := now.privacy.morphAt(c, f); ok {
			if err := l.config.Catalog.KeepOff(id, location); err != nil {
				return err
			}
		}
	}
	return nil
}

// written returns the files that a call plainly may write.
func (p *privacy) written(c Call, r *reading) (files []file) {
	if r.is(toolname.Edit, "write_file", "move_file") {
		files = r.files
	}
	for _, words := range r.commands {
		switch path.Base(words[0]) {
		case ">", ">>", ">|", "&>", "tee", "cp", "mv", "ln", "sed", "curl", "wget":
			for _, word := range words[1:] {
				files = append(files, c.locate(p.pathIn(word), p.folders.Home)...)
			}
		}
	}
	return files
}

// isCommand reports whether a call may write files that it does not name.
func (c Call) isCommand() bool {
	return slices.Contains(toolname.Of(c.Tool), toolname.Shell) || !c.Inputs.Get("command").IsZero()
}

// keepingOff sees that no morph comes on by what a call does, even if it fails.
func (l *Layer) keepingOff(c Call, do func()) error {
	if err := l.keepOff(c); err != nil {
		return err
	}
	if !c.isCommand() {
		do()
		return nil
	}
	now, err := l.standing()
	if err != nil {
		return err
	}
	do()
	return l.config.Catalog.KeepNewOff(now.listing.Census())
}

// A hook is one process before a command and another after it, so the census
// waits in a file. That of a command which never ends is removed after this long.
const censusLasts = 24 * time.Hour

func (l *Layer) censusPath(e HookEvent) string {
	name := value.Sum([]byte(cmp.Or(e.CallID, e.Input.String())))
	return l.config.Catalog.Folders().ForProject("commands") + "-" + hex.EncodeToString(name[:16])
}

// beforeCall is the first half of keepingOff, for a hook.
func (l *Layer) beforeCall(e HookEvent) error {
	if err := l.keepOff(e.call()); err != nil || !e.call().isCommand() {
		return err
	}
	now, err := l.standing()
	if err != nil {
		return err
	}
	// Where the config folder cannot be written, no switch could be either.
	if path := l.censusPath(e); os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(strings.Join(now.listing.Census(), "\x00")), 0o600)
	}
	return nil
}

// afterCall is the second half.
func (l *Layer) afterCall(e HookEvent) error {
	path := l.censusPath(e)
	census, unread := os.ReadFile(path)
	if unread != nil {
		return nil //nolint:nilerr // the call was no command
	}
	others, _ := os.ReadDir(filepath.Dir(path)) // what is not removed now will be later
	for _, other := range others {
		if info, err := other.Info(); other.Name() == filepath.Base(path) || err == nil && time.Since(info.ModTime()) > censusLasts {
			_ = os.Remove(filepath.Join(filepath.Dir(path), other.Name()))
		}
	}
	return l.config.Catalog.KeepNewOff(strings.Split(string(census), "\x00"))
}
