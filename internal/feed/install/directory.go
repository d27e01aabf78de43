package install

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// publicDirectory is the index that the format's own authors keep.
const publicDirectory = "proxysoul/Empryo/morphs/index.json"

// Directory is a list of morphs to install.
type Directory struct {
	Host    string  `json:"host"`
	Entries []Entry `json:"entries"`
	// Error is why it could not be read.
	Error string `json:"error,omitzero"`
}

// Entry is what a directory says of a morph. None of it is signed or checked.
type Entry struct {
	// Ref is for [Installer.Get].
	Ref         string   `json:"ref"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitzero"`
	Author      string   `json:"author,omitzero"`
	Kinds       []string `json:"kinds,omitzero"`
	Reach       []string `json:"reach,omitzero"`
}

// ID returns the id that the morph would be installed under.
func (e Entry) ID() string {
	id, _, _ := strings.Cut(e.Ref, ".json")
	return path.Base(id)
}

// List reads the organisation's directories, and last the public one.
func (in Installer) List(ctx context.Context) []Directory {
	refs := in.indexes()
	directories := make([]Directory, len(refs))
	var reading sync.WaitGroup
	for i, ref := range refs {
		reading.Go(func() { directories[i] = in.read(ctx, ref) })
	}
	reading.Wait()
	return directories
}

// Find fetches the first morph of the directories that has an id or a name.
func (in Installer) Find(ctx context.Context, name string) (Morph, error) {
	var ids []string
	for _, ref := range in.indexes() {
		directory := in.read(ctx, ref)
		if directory.Error != "" { // a later one must not stand in with a morph of the same name
			return Morph{}, errors.New(directory.Error)
		}
		for _, entry := range directory.Entries {
			if entry.ID() == name || strings.EqualFold(entry.Name, name) {
				return in.Get(ctx, entry.Ref)
			}
			ids = append(ids, entry.ID())
		}
	}
	return Morph{}, errors.New(strings.TrimSuffix(fmt.Sprintf("no directory lists %q; %s", name, document.Suggest(name, ids)), "; "))
}

func (in Installer) indexes() []string {
	return append(append([]string{}, in.Directories...), publicDirectory)
}

func (in Installer) read(ctx context.Context, ref string) (d Directory) {
	from, err := in.locate(ref)
	if err == nil {
		d.Host = from.Host
		d.Entries, err = in.entries(ctx, from)
	}
	if err != nil {
		d.Error = err.Error()
	}
	return d
}

func (in Installer) entries(ctx context.Context, from *url.URL) (entries []Entry, err error) {
	data, err := in.download(ctx, from)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse("index.json", data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from.Host, err)
	}
	index := doc.Root().Value
	if !index.Get("version").Equal(value.Int(1)) || index.Get("entries").Kind() != value.KindList {
		return nil, fmt.Errorf(`%s is not a directory, which has "version": 1 and "entries"`, shown(from))
	}
	for item := range index.Get("entries").Items() {
		entry, err := value.To[Entry](item)
		if err != nil || entry.Ref == "" {
			continue // as in a morph, a broken part leaves the rest
		}
		if beside, err := from.Parse(entry.Ref); err == nil && (strings.HasPrefix(entry.Ref, "./") || !strings.Contains(entry.Ref, "/")) {
			entry.Ref = beside.String()
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
