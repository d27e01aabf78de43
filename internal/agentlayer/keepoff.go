package agentlayer

import (
	"cmp"
	"crypto/rand"
	"path"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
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

// longestCommand is for one whose time limit we do not know.
const longestCommand = time.Hour

// keepingOff sees that no morph comes on by what a call does, even if it fails.
func (l *Layer) keepingOff(c Call, do func()) error {
	if err := l.keepOff(c); err != nil {
		return err
	}
	if !c.isCommand() {
		do()
		return nil
	}
	command := morphs.Command{Name: rand.Text(), Limit: longestCommand}
	if c.Tool == shell.Name {
		command.Limit = shell.TimeLimit(c.Inputs)
	}
	census, err := l.config.Catalog.BeginCommand(command)
	if err != nil {
		return err
	}
	do()
	return l.config.Catalog.EndCommand(census)
}

// callName is the same before a call and after it, which a hook hears of in two processes.
func (e HookEvent) callName() string { return cmp.Or(e.CallID, e.Input.String()) }

// agent tells a subagent from its session, since it may outlast that one's turn.
func (e HookEvent) agent() string { return e.Session + e.Subagent }

// beforeCall is the first half of keepingOff, for a hook.
func (l *Layer) beforeCall(e HookEvent) error {
	err := l.keepOff(e.call())
	if err == nil && e.call().isCommand() {
		_, err = l.config.Catalog.BeginCommand(morphs.Command{Name: e.callName(), Agent: e.agent(), Limit: longestCommand})
	}
	return err
}

// afterCall is the second half.
func (l *Layer) afterCall(e HookEvent) error {
	if census := l.config.Catalog.CensusOf(e.callName()); census != nil {
		return l.config.Catalog.EndCommand(census)
	}
	return nil
}
