package organism

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Finder looks for a manifest that another embeds by digest. via is the
// transport that the embedding cell names, if any. It returns a bundle that
// holds ref, or nil if it has none.
type Finder func(ref, via string) (*Bundle, error)

// FirstOf returns a Finder that tries each of the given ones that is not nil.
func FirstOf(finders ...Finder) Finder {
	return func(ref, via string) (*Bundle, error) {
		for _, find := range finders {
			if find == nil {
				continue
			}
			if bundle, err := find(ref, via); bundle != nil || err != nil {
				return bundle, err
			}
		}
		return nil, nil
	}
}

// Among returns a Finder over an object from reference to manifest.
func Among(manifests value.Value) Finder {
	return func(ref, _ string) (*Bundle, error) {
		if manifests.Get(ref).IsZero() {
			return nil, nil
		}
		return &Bundle{Root: ref, Manifests: manifests}, nil
	}
}

// BundleOf returns a bundle of one manifest alone.
func BundleOf(ref string, manifest value.Value) *Bundle {
	return &Bundle{Root: ref, Manifests: value.Object(member(ref, manifest))}
}

// IsManifestName reports whether a file is named as manifests are:
// NAME.morphogen.json, .yaml or .yml. It also returns NAME.
func IsManifestName(file string) (name string, ok bool) {
	switch extension := filepath.Ext(file); strings.ToLower(extension) {
	case ".json", ".yaml", ".yml":
		return strings.CutSuffix(strings.TrimSuffix(file, extension), ".morphogen")
	}
	return file, false
}

// InFolders returns a Finder over the manifest files of some folders, and then
// over elsewhere, which may be nil. It reads the files when first asked, and is
// not safe for concurrent use.
func InFolders(folders []string, elsewhere Finder) Finder {
	shelf := &shelf{folders: folders, found: map[string]*Bundle{}}
	shelf.loader.Find = FirstOf(shelf.find, elsewhere)
	return shelf.loader.Find
}

// Beside returns a Finder over the folder of a file.
func Beside(file string) Finder { return InFolders([]string{filepath.Dir(file)}, nil) }

// A shelf learns the digests of files no sooner than it must. A legacy digest
// follows from one file; ours needs the file sealed, which may ask the shelf
// for a child in turn.
type shelf struct {
	folders  []string
	unsealed []*document.Document
	stalled  []*document.Document // could not be sealed while another was
	found    map[string]*Bundle
	loader   Loader
}

func (s *shelf) find(ref, _ string) (*Bundle, error) {
	s.readFolders()
	for s.found[ref] == nil && len(s.unsealed) > 0 && !value.IsLegacyRef(ref) {
		s.sealNext()
	}
	return s.found[ref], nil
}

// readFolders passes over what it cannot read: a neighbour's problems are no
// concern of the manifest being loaded.
func (s *shelf) readFolders() {
	for _, folder := range s.folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if _, ok := IsManifestName(entry.Name()); !ok {
				continue
			}
			if doc, err := document.Read(filepath.Join(folder, entry.Name())); err == nil {
				s.unsealed = append(s.unsealed, doc)
				if ref := legacyRef(doc.Root().Value); ref != "" {
					s.found[ref] = BundleOf(ref, doc.Root().Value)
				}
			}
		}
	}
	s.folders = nil
}

func (s *shelf) sealNext() {
	doc := s.unsealed[0]
	s.unsealed = s.unsealed[1:]
	manifest, err := s.loader.Seal(doc)
	if err != nil {
		s.stalled = append(s.stalled, doc)
		return
	}
	for _, each := range manifest.Tree() {
		s.found[each.Digest.String()] = &Bundle{Root: each.Digest.String(), Manifests: manifest.Closure()}
	}
	// A file that stalled may have been waiting for this one.
	s.unsealed, s.stalled = append(s.unsealed, s.stalled...), nil
}
