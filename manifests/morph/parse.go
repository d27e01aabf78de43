package morph

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// MaxSize is the ceiling on a morph file, in bytes.
const MaxSize = 4 << 20

// The codes of the problems in [File.Dropped].
const (
	Dropped  = "dropped"  // a part, a field or an unknown key was left out
	Adjusted = "adjusted" // text was shortened, or a value was made to fit
)

// options are the choices under which a file was read.
type options struct {
	vars    map[string]string
	noViews bool
}

// Parse reads a morph file, with each var at its default. It fails only if
// the text is no JSON object. An error is of type [document.Problems].
func Parse(name string, data []byte) (*File, error) {
	doc, err := parseDocument(name, data)
	if err != nil {
		return nil, err
	}
	return read(doc, options{}), nil
}

func parseDocument(name string, data []byte) (*document.Document, error) {
	if len(data) > MaxSize {
		return nil, document.Problems{{File: name, Message: "over the ceiling of 4 MiB a morph"}}
	}
	doc, err := parseJSON(name, data)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	if root.Value.Kind() != value.KindObject {
		return nil, document.Problems{mistyped(root, "a morph, which is a JSON object").problem()}
	}
	return doc, nil
}

// parseJSON neither reads nor suggests YAML, as [document.Parse] alone would.
func parseJSON(name string, data []byte) (*document.Document, error) {
	if text, err := document.Decode(data); err == nil {
		if _, err := document.ParseJSON(name, text, 0); err != nil {
			return nil, err
		}
	}
	return document.Parse(name, data)
}

// WithVars returns the morph with the user's values in place of {{var:NAME}},
// checked anew, and the names of the vars that have neither a value nor a
// default. Their holes stay as they are.
func (f *File) WithVars(values map[string]string) (resolved *File, missing []string) {
	resolved = read(f.doc, options{vars: maps.Clone(values), noViews: f.options.noViews})
	for _, v := range resolved.Vars {
		if _, ok := values[v.Name]; !ok && v.Default == nil {
			missing = append(missing, v.Name)
		}
	}
	return resolved, missing
}

// WithoutViews returns the morph with each view block dropped, as a policy may demand.
func (f *File) WithoutViews() *File {
	return read(f.doc, options{vars: f.options.vars, noViews: true})
}

// TooNew reports whether the morph is for a newer runtime. It then has no parts, and shows its fallback text.
func (f *File) TooNew() bool { return f.MinRuntime > runtimeVersion || f.SchemaVersion > 1 }

// read reads a document until no part refers to one that was dropped. Once is enough for a sound file.
func read(doc *document.Document, o options) *File {
	root := doc.Root()
	var absent map[reference][]string
	for {
		r := newReader(root, o, absent)
		f := &File{Written: root.Value, doc: doc, options: o}
		f.ID = strings.TrimSuffix(filepath.Base(doc.Name), filepath.Ext(doc.Name))
		readInto(r, root, f, rules{}) // no key is required, so it cannot fail
		f.Name = cmp.Or(f.Name, f.ID)
		if f.TooNew() {
			return f.fallback()
		}
		if more := r.unresolved(f); len(more) > len(absent) {
			absent = more
			continue
		}
		f.Dropped, _ = errors.AsType[document.Problems](r.notes.Err())
		return f
	}
}

func (f *File) fallback() *File {
	return &File{
		ID: f.ID, Written: f.Written, doc: f.doc, options: f.options,
		SchemaVersion: f.SchemaVersion, MinRuntime: f.MinRuntime, FallbackText: f.FallbackText,
		Name: f.Name, Description: f.Description, Accent: f.Accent, Icon: f.Icon,
		Enabled: f.Enabled, Source: f.Source, Signature: f.Signature,
	}
}

// reference is a name by which one part points to another. Its kind is the format "pulse" or "open".
type reference struct{ kind, name string }

// unresolved returns the references that f has no part for, each with the names that it could have used.
func (r *reader) unresolved(f *File) map[reference][]string {
	known := make(map[string][]string)
	for _, p := range f.Pulses {
		known["pulse"] = append(known["pulse"], p.ID)
	}
	if f.Surface != nil {
		known["open"] = append(known["open"], "surface")
	}
	for _, p := range f.Popups {
		known["open"] = append(known["open"], p.ID)
	}
	for _, e := range f.Extensions {
		known["open"] = append(known["open"], "extension:"+e.ID)
	}
	absent := make(map[reference][]string)
	maps.Copy(absent, r.absent)
	for ref := range r.used {
		if !slices.Contains(known[ref.kind], ref.name) {
			absent[ref] = known[ref.kind]
		}
	}
	return absent
}
