package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Access is what a cell's tools allow in its work tree. It holds an agent that
// has tools of its own to the same rules. The zero Access allows nothing.
type Access struct {
	Dir   string // absolute, with no links in it
	Veto  Veto
	bound map[string]bool // by tool, whether a person confirms its calls
}

// AccessOf returns the access of the cell that makes a model's request. Only
// the tools whose tree it binds count.
func (locate Locate) AccessOf(r *scheduler.Request) (Access, error) {
	access, name := Access{bound: map[string]bool{}}, ""
	for _, callee := range r.Cell.Model.Callees {
		if input := callee.Bound["tree"]; input != "" && strings.HasPrefix(callee.Name, "workspace.") {
			access.bound[callee.Name], name = callee.Tool != nil && callee.Tool.Confirm, r.Inputs.Text(input)
		}
	}
	if len(access.bound) == 0 {
		return Access{}, nil
	}
	t, err := locate.open(name)
	if err != nil {
		return Access{}, err
	}
	access.Dir = t.dir
	return access, t.root.Close()
}

// A Veto says why an agent may not do with a tool of its own what one of ours
// would, to a path in the tree at dir. The nil Veto refuses nothing.
type Veto func(tool, dir, path string) error

type vetoKey struct{}

// WithVeto returns a context for a model's request that carries a veto.
func WithVeto(ctx context.Context, veto Veto) context.Context {
	return context.WithValue(ctx, vetoKey{}, veto)
}

// VetoIn returns a context's veto, which may be nil.
func VetoIn(ctx context.Context) Veto {
	veto, _ := ctx.Value(vetoKey{}).(Veto)
	return veto
}

// Vetoed returns why the host forbids a use of a path, if it does.
func (a Access) Vetoed(tool, path string) error {
	if a.Veto == nil {
		return nil
	}
	return a.Veto(tool, a.Dir, path)
}

// Has reports whether the cell has one of this package's tools.
func (a Access) Has(tool string) bool {
	_, has := a.bound[tool]
	return has
}

// Asks reports whether a person must approve each call of one that it has.
func (a Access) Asks(tool string) bool { return a.bound[tool] }

// Check returns the path, which may be absolute, as that tool takes it, or else
// why the tool would refuse it.
func (a Access) Check(tool, path string) (string, error) {
	if !a.Has(tool) {
		return "", errors.New("this role does not have " + tool)
	}
	// The system follows a link before it goes up, and we would go up first.
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return "", errors.New(`give the path without ".."`)
	}
	if filepath.IsAbs(path) {
		target, err := confined.Resolve(path)
		if err == nil {
			path, err = filepath.Rel(a.Dir, target)
		}
		if err != nil {
			return "", errOutside
		}
	}
	t := tree{dir: a.Dir}
	if tool != Edit && tool != Write && tool != Delete {
		return t.toRead(path)
	}
	if info, err := os.Stat(filepath.Join(a.Dir, path)); err == nil && info.IsDir() { // which may hold a .git
		return "", confined.ErrNotAFile
	}
	return t.toWrite(path)
}

// Text returns all of a file, as [Read] gives it in parts.
func (a Access) Text(path string) (string, error) {
	name, err := a.Check(Read, path)
	if err == nil {
		err = a.Vetoed(Read, path)
	}
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(a.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return (&tree{a.Dir, root}).text(name)
}
