// Package chat holds the organisms that a chat tab runs: a turn, a team, a goal
// loop, a review and a compaction.
package chat

import (
	"cmp"
	"embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

//go:embed organisms
var embedded embed.FS

// A Kind is one of the organisms.
type Kind string

// The kinds.
const (
	Turn       Kind = "turn"
	Team       Kind = "team"
	Goal       Kind = "goal"
	Review     Kind = "review"
	Compaction Kind = "compaction"
)

// The bounds of goal loops and teams.
const (
	DefaultRounds = 5
	MaxRounds     = 50
	MaxWorkers    = 16
)

// A Shape is all that an organism's manifest and signatures depend on. What is
// said comes as [Args].
type Shape struct {
	Kind Kind
	Mode Mode // Default if empty

	Rounds int  // of a goal loop; DefaultRounds if zero
	Team   bool // a goal loop's coder is a team

	// Extra are the host's own tools, which win over ours by name. Plan mode
	// offers only those that read.
	Extra []organism.Tool
	// System and Tools, where set, take the place of the coding agent's.
	System string
	Tools  []string
}

// ShapeOf returns the shape of a morph's run. rounds counts only in a loop.
func ShapeOf(mode Mode, loop bool, rounds int, team bool) Shape {
	switch {
	case loop:
		return Shape{Kind: Goal, Mode: mode, Rounds: rounds, Team: team}
	case team:
		return Shape{Kind: Team, Mode: mode}
	}
	return Shape{Kind: Turn, Mode: mode}
}

// Load compiles and seals the organism.
func (s Shape) Load() (*organism.Organism, error) {
	var callables []organism.Callable
	for _, tool := range s.signatures() {
		callables = append(callables, tool)
	}
	registry, err := cells.Builtins().With(callables...)
	if err != nil {
		return nil, err
	}
	blanks := s.blanks()
	read := func(path string) (*document.Document, error) {
		text, err := embedded.ReadFile("organisms/" + filepath.ToSlash(path))
		if err != nil {
			return nil, err
		}
		return document.Parse(path, []byte(blanks.Replace(string(text))))
	}
	root, err := read(s.Kind.file())
	if err != nil {
		return nil, err
	}
	return organism.Loader{Registry: registry, Read: read}.Load(root)
}

// IsOurs reports whether a manifest, in normal form, is one of these organisms.
func IsOurs(manifest value.Value) bool {
	return strings.HasPrefix(manifest.Get("key").TextOrEmpty(), "organism:chat-")
}

func (k Kind) file() string { return string(k) + ".morphogen.yaml" }

// budgets leave the bounds to each cell's turns and rounds. A host narrows
// maxContextBytes to suit its model.
const budgets = `{maxAgentCalls: 2000, maxSteps: 10000, maxWork: 10000000000, maxContextBytes: 400000, maxOutputBytes: 1048576}`

// blanks fills in the manifests. Each value is JSON, and so is YAML.
func (s Shape) blanks() *strings.Replacer {
	tools, bind := s.Offered(), "{}"
	if slices.ContainsFunc(tools, func(name string) bool { return strings.HasPrefix(name, "workspace.") }) {
		bind = "{tree: tree}"
	}
	workerTools := slices.DeleteFunc(slices.Clone(tools), func(name string) bool { return name == TaskList || name == ProposePlan })
	coder, assignments := Turn, ""
	if s.Team {
		coder, assignments = Team, "assignments: in.assignments"
	}
	return strings.NewReplacer(
		"$system", value.Text(cmp.Or(s.System, s.Mode.system())).String(), "$budgets", budgets,
		"$tools", value.Texts(tools).String(), "$workerTools", value.Texts(workerTools).String(), "$bind", bind,
		"$rounds", strconv.Itoa(min(cmp.Or(max(s.Rounds, 0), DefaultRounds), MaxRounds)), "$workers", strconv.Itoa(MaxWorkers),
		"$coder", coder.file(), "$assignments", assignments)
}
