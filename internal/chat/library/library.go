// Package library finds the skills, named agents and project instructions that a
// chat can use. docs/chat.md says where they are looked for.
package library

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
)

// A Library is what was found at one moment.
type Library struct {
	Instructions Instructions
	Skills       []Skill // in the order of their names, as are the agents
	Agents       []Agent
	// Problems are those of the files that were left out.
	Problems []error
}

// Instructions are the project's own, for any agent.
type Instructions struct{ Path, Text string }

// A Skill is a SKILL.md, which an agent loads when it needs it.
type Skill struct {
	Name, Description string
	Path              string // from the top of the project, or else absolute
	Text              string
	// OnlyByUser keeps a model from loading it of its own accord.
	OnlyByUser bool

	shelf  shelf
	folder string
}

// An Agent is a role that a tab or a worker can take.
type Agent struct {
	Name, Description string
	Path              string
	Model             string
	Instructions      string
	// Tools, unless it is nil, lists all that it may use, as the file names them.
	Tools, Disallowed []string
}

// A shelf is a folder with "skills" and "agents" in it.
type shelf struct {
	base, folder string
	// confined keeps a link in a cloned project from showing a model any other file of the user's.
	confined bool
}

func (s shelf) use(read func(fs.FS) error) error {
	if !s.confined {
		return read(os.DirFS(s.base))
	}
	root, err := os.OpenRoot(s.base)
	if err != nil {
		return err
	}
	defer root.Close()
	return read(root.FS())
}

func (s shelf) shown(name string) string {
	if s.confined {
		return name
	}
	return filepath.Join(s.base, filepath.FromSlash(name))
}

// UserFolders returns the folders whose skills and agents serve in every project.
func UserFolders() (folders []string) {
	if config, err := os.UserConfigDir(); err == nil {
		folders = append(folders, filepath.Join(config, "morphogen"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range sharedFolders {
			folders = append(folders, filepath.Join(home, name))
		}
	}
	return folders
}

// sharedFolders are those of other tools, whose files serve here as they are.
var sharedFolders = []string{".agents", ".claude", ".empryo"}

// Read looks in a project, and then in the user's folders. The first of a name wins.
func Read(project string, userFolders []string) *Library {
	l := new(Library)
	top := shelf{base: project, confined: true}
	l.note(top.use(func(files fs.FS) error { return l.readInstructions(files) }))
	var shelves []shelf
	for _, folder := range append([]string{".morphogen"}, sharedFolders...) {
		shelves = append(shelves, shelf{project, folder, true})
	}
	for _, folder := range userFolders {
		shelves = append(shelves, shelf{folder, ".", false})
	}
	for _, s := range shelves {
		l.note(s.use(func(files fs.FS) error {
			l.readSkills(s, files)
			l.readAgents(s, files)
			return nil
		}))
	}
	l.Skills = firstOfEachName(l.Skills, func(s Skill) string { return s.Name })
	l.Agents = firstOfEachName(l.Agents, func(a Agent) string { return a.Name })
	return l
}

func (l *Library) note(err error) {
	if err != nil {
		l.Problems = append(l.Problems, err)
	}
}

func firstOfEachName[T any](items []T, name func(T) string) []T {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(strings.ToLower(name(a)), strings.ToLower(name(b))) })
	return slices.CompactFunc(items, func(a, b T) bool { return strings.EqualFold(name(a), name(b)) })
}

func (l *Library) readInstructions(files fs.FS) error {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if text, err := readText(files, name); err == nil {
			l.Instructions = Instructions{name, strings.TrimSpace(text)}
			return nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (l *Library) readSkills(s shelf, files fs.FS) {
	folders, _ := fs.ReadDir(files, path.Join(s.folder, "skills")) // most shelves have none
	for _, entry := range folders {
		folder := path.Join(s.folder, "skills", entry.Name())
		inside, _ := fs.ReadDir(files, folder) // which may be a plain file
		i := slices.IndexFunc(inside, func(file fs.DirEntry) bool { return strings.EqualFold(file.Name(), "SKILL.md") })
		if i < 0 {
			continue
		}
		name := path.Join(folder, inside[i].Name())
		p := readPage(files, name, s.shown(name))
		skill := Skill{
			Name: p.name(entry.Name()), Description: p.description(), Path: s.shown(name), Text: p.body,
			OnlyByUser: p.Bool(p.field("disable-model-invocation")), shelf: s, folder: folder,
		}
		err := p.Problems.Err()
		if l.note(err); err == nil {
			l.Skills = append(l.Skills, skill)
		}
	}
}

func (l *Library) readAgents(s shelf, files fs.FS) {
	entries, _ := fs.ReadDir(files, path.Join(s.folder, "agents")) // most shelves have none
	for _, entry := range entries {
		extension := path.Ext(entry.Name())
		stem := strings.TrimSuffix(entry.Name(), extension)
		if !strings.EqualFold(extension, ".md") || strings.HasPrefix(stem, ".") || strings.EqualFold(stem, "README") {
			continue
		}
		name := path.Join(s.folder, "agents", entry.Name())
		p := readPage(files, name, s.shown(name))
		agent := Agent{
			Name: p.name(stem), Description: p.description(), Path: s.shown(name), Instructions: p.body,
			Model: p.text("model"), Tools: p.list("tools"), Disallowed: p.list("disallowedTools"),
		}
		err := p.Problems.Err()
		if l.note(err); err == nil {
			l.Agents = append(l.Agents, agent)
		}
	}
}

// Skill returns the named skill.
func (l *Library) Skill(name string) (Skill, error) {
	return find(l.Skills, func(s Skill) string { return s.Name }, "skill", name, ".agents/skills/"+name+"/SKILL.md")
}

// Agent returns the named agent.
func (l *Library) Agent(name string) (Agent, error) {
	return find(l.Agents, func(a Agent) string { return a.Name }, "agent", name, ".agents/agents/"+name+".md")
}

func find[T any](items []T, nameOf func(T) string, kind, name, place string) (none T, _ error) {
	var names []string
	for _, item := range items {
		if names = append(names, nameOf(item)); strings.EqualFold(nameOf(item), name) {
			return item, nil
		}
	}
	if len(names) == 0 {
		return none, fmt.Errorf("there is no %s %q; write one as %s", kind, name, place)
	}
	return none, fmt.Errorf("there is no %s %q; %s", kind, name, document.Suggest(name, names))
}

// File returns a text file that comes with the skill.
func (s Skill) File(name string) (text string, err error) {
	if name = path.Clean(filepath.ToSlash(name)); !fs.ValidPath(name) {
		return "", errors.New("give a path inside the skill's folder")
	}
	own := shelf{base: filepath.Join(s.shelf.base, filepath.FromSlash(s.folder)), confined: true}
	err = own.use(func(files fs.FS) error {
		text, err = readText(files, name)
		return err
	})
	return text, err
}
