package organism

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Loader loads manifests. Its errors are [document.Problems]: all that is
// wrong with the whole tree, each with its place and code.
type Loader struct {
	Registry *Registry
	Find     Finder // for children named by digest; may be nil
	// Read, unless it is nil, reads children named by path in place of [document.Read].
	Read func(path string) (*document.Document, error)
}

// Load compiles a manifest or a bundle that was read from a file. Children
// that it names by path are read from beside that file.
func (l Loader) Load(doc *document.Document) (*Organism, error) {
	load := l.begin()
	load.mayRead = true
	return load.root(doc)
}

// LoadAlone is [Loader.Load] for a document that may name no file.
func (l Loader) LoadAlone(doc *document.Document) (*Organism, error) { return l.begin().root(doc) }

// Open compiles the root of a bundle.
func (l Loader) Open(bundle *Bundle) (*Organism, error) {
	load := l.begin()
	return load.finish(load.bundle(bundle, document.FromValue("", value.Text(bundle.Root)).Root()))
}

// Seal is [Loader.Load] for a caller that will not run the manifest, and so
// need not have the fns and tools that it names.
func (l Loader) Seal(doc *document.Document) (*Manifest, error) {
	load := l.begin()
	load.mayRead, load.onlySealing = true, true
	o, err := load.root(doc)
	if err != nil {
		return nil, err
	}
	return o.Manifest, nil
}

// Spawn compiles a manifest that a run of o produced. It reads no file, and
// refuses a tree that uses anything of the host that allow does not list. found
// is an object of the manifests that it had to look up, by reference.
func (o *Organism) Spawn(manifest value.Value, allow *Allow, find Finder) (child *Organism, found value.Value, refusal *Failure) {
	load := Loader{Registry: o.registry, Find: find}.begin()
	load.allow = allow
	child, err := load.finish(load.manifest(document.FromValue("", manifest).Root(), ""))
	if err != nil {
		return nil, value.Value{}, &Failure{Code(load.Problems[0].Code), err.Error()}
	}
	return child, value.Object(load.found...), nil
}

// A load is the work on one tree of manifests.
type load struct {
	Loader
	reader
	exprs  expr.Compiler
	doubts document.Problems // the warnings

	mayRead     bool
	onlySealing bool
	allow       *Allow // nil unless the tree is spawned

	bundled []value.Value        // objects from reference to manifest
	loaded  map[string]*Organism // by reference or absolute path; nil if refused
	open    []string             // the references and paths being loaded, outermost first
	nesting int
	files   []string
	found   []value.Member // the manifests that were looked up, by reference
}

func (l Loader) begin() *load {
	if l.Registry == nil {
		l.Registry = new(Registry)
	}
	if l.Read == nil {
		l.Read = document.Read
	}
	return &load{
		Loader: l,
		reader: reader{Checker: &document.Checker{Code: string(ParseFailed), Vocabulary: vocabulary}},
		loaded: map[string]*Organism{},
	}
}

// IsReceipt reports whether a document says that it is a receipt, of any version.
func IsReceipt(doc *document.Document) bool {
	return strings.HasPrefix(doc.Root().Value.Get("contract").TextOrEmpty(), "morphogen.run.")
}

func (l *load) root(doc *document.Document) (*Organism, error) {
	l.files = append(l.files, doc.Name)
	if IsReceipt(doc) {
		l.Add(doc.Root().Get("contract").Problem("this is a receipt, not a manifest").WithHint("use it with verify or show"))
		return l.finish(nil)
	}
	if !IsBundle(doc) {
		if path, err := filepath.Abs(doc.Name); err == nil {
			l.open = append(l.open, path)
		}
		return l.finish(l.manifest(doc.Root(), l.folderOf(doc)))
	}
	bundle, err := ReadBundle(doc)
	if err != nil {
		return nil, err
	}
	return l.finish(l.bundle(bundle, doc.Root().Get("root")))
}

func (l *load) folderOf(doc *document.Document) string {
	if !l.mayRead {
		return ""
	}
	return filepath.Dir(doc.Name)
}

func (l *load) finish(o *Organism) (*Organism, error) {
	if err := l.Problems.Err(); err != nil {
		return nil, err
	}
	if int64(o.depth) > o.Budgets.MaxDepth && len(l.files) > 0 {
		l.doubt(document.Problem{
			File: l.files[0], Message: fmt.Sprintf("organisms are nested %d deep, and a run fails past %d", o.depth, o.Budgets.MaxDepth),
			Hint: "raise budgets.maxDepth",
		})
	}
	o.warnings, _ = errors.AsType[document.Problems](l.doubts.Err()) // in the order of the file
	o.sourceFiles = l.files
	return o, nil
}

func (l *load) bundle(bundle *Bundle, at document.Node) *Organism {
	l.bundled = append(l.bundled, bundle.Manifests)
	return l.byRef(bundle.Root, "", at)
}

// child loads what a cell's manifest key names. It returns nil after noting a
// problem. folder is that of the embedding file, or "" if there is none.
func (l *load) child(n document.Node, via, folder string) *Organism {
	if l.nesting == maxDepth {
		l.refuse(DepthExceeded, n.Problem("organisms are nested deeper than the ceiling of %d", maxDepth))
		return nil
	}
	l.nesting++
	defer func() { l.nesting-- }()

	name, isText := n.Value.Text()
	switch {
	case n.Value.Kind() == value.KindObject:
		return l.manifest(n, folder)
	case !isText:
		l.Add(n.Problem("expected a path, a digest or a manifest, got %s", n.Value.Kind()))
	case value.IsRef(name):
		return l.byRef(name, via, n)
	case strings.HasPrefix(name, "blake3:") || value.IsLegacyRef(name):
		l.Add(n.Problem("%s is not a digest", n.Value.Excerpt()).WithHint("write all 64 hex digits, in lower case"))
	case l.allow.module(name) != nil:
		return l.allow.module(name)
	case folder == "":
		l.refuse(NotAllowed, n.Problem("this manifest may not name a file").WithHint("write the child inline, or give its digest"))
	case filepath.IsAbs(name):
		return l.byPath(name, n)
	default:
		return l.byPath(filepath.Join(folder, filepath.FromSlash(name)), n)
	}
	return nil
}

// once loads what key stands for unless that is done, or under way.
func (l *load) once(key string, at document.Node, load func() *Organism) *Organism {
	if slices.Contains(l.open, key) {
		l.refuse(GraphCycle, at.Problem("%s embeds itself", at.Value).WithHint("use a repeat cell for a loop"))
		return nil
	}
	o, done := l.loaded[key]
	if !done {
		l.open = append(l.open, key)
		o = load()
		l.open = l.open[:len(l.open)-1]
		l.loaded[key] = o
	}
	return o
}

func (l *load) byPath(path string, at document.Node) *Organism {
	key, err := filepath.Abs(path)
	if err != nil {
		key = path
	}
	return l.once(key, at, func() *Organism {
		l.files = append(l.files, path)
		doc, err := l.Read(path)
		if problems, ok := errors.AsType[document.Problems](err); ok && problems[0].Line > 0 {
			for _, p := range problems {
				l.Add(p)
			}
			return nil
		} else if err != nil {
			l.refuse(StoreMiss, at.Problem("cannot read the child: %v", err))
			return nil
		}
		return l.manifest(doc.Root(), l.folderOf(doc))
	})
}

func (l *load) byRef(ref, via string, at document.Node) *Organism {
	return l.once(ref, at, func() *Organism {
		source := l.lookUp(ref, via, at)
		if source.IsZero() {
			return nil
		}
		// Our own digests are those of normal forms, which is all that a
		// Finder may give for one.
		if !source.Matches(ref) && legacyRef(source) != ref {
			l.refuse(DigestMismatch, at.Problem("the manifest that was found for %s has another digest", ref))
			return nil
		}
		l.found = append(l.found, member(ref, source))
		return l.manifest(document.FromValue(ref, source).Root(), "")
	})
}

func (l *load) lookUp(ref, via string, at document.Node) value.Value {
	for _, manifests := range l.bundled {
		if source := manifests.Get(ref); !source.IsZero() {
			return source
		}
	}
	bundle, err := FirstOf(l.Find)(ref, via)
	switch failure, coded := errors.AsType[*Failure](err); {
	case coded:
		l.refuse(failure.Code, at.Problem("%s", failure.Message))
	case err != nil:
		l.refuse(IOFailed, at.Problem("cannot look for %s: %v", ref, err))
	case bundle == nil || bundle.Manifests.Get(ref).IsZero():
		l.refuse(StoreMiss, at.Problem("no manifest with the digest %s was found", ref).
			WithHint("put its file beside this one or in --modules, or unpack its bundle"))
	default:
		l.bundled = append(l.bundled, bundle.Manifests)
		return bundle.Manifests.Get(ref)
	}
	return value.Value{}
}

// permit refuses, in a spawned tree, a use of the host that was not allowed.
func (l *load) permit(list func(*Allow) []string, what, name string, at document.Node) bool {
	if l.allow == nil || slices.Contains(list(l.allow), name) {
		return true
	}
	l.refuse(NotAllowed, at.Problem("the %s %q is not in the allow list of the spawn cell", what, name))
	return false
}

func allowedTools(a *Allow) []string      { return a.Tools }
func allowedTransports(a *Allow) []string { return a.Transports }
func allowedSlots(a *Allow) []string      { return a.Slots }

// doubt notes a warning.
func (l *load) doubt(p document.Problem) { l.doubts = append(l.doubts, p) }

// Warnings lists what is legal in the tree but is probably a mistake.
func (o *Organism) Warnings() document.Problems { return o.warnings }

// Files lists the file that the tree was loaded from, and those that it names by path.
func (o *Organism) Files() []string { return o.sourceFiles }
