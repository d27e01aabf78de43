package draw

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/npmcache"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// lucide is the whole set with its aliases, in an eightieth of the bytes of Lucide's own package.
var lucide = npmcache.Package{
	Name: "@iconify-json/lucide", Version: "1.2.164",
	Integrity: "sha512-tbG4UZDVWl0pSHlp1ot+i8WpKeYLerBFj/I3UFlD9QeTtOvUwaI0o/2GwbR0F2muZOrQyVrMI+kceioRBt0hmQ==",
}

// icons finds an icon by its Lucide name. The studio's own come first, and are all
// that a nil *icons has. The rest are fetched when a morph first names one.
type icons struct {
	source  npmcache.Package
	fetched func(error) // called once, if they had to be fetched

	load   sync.Once
	shapes atomic.Pointer[map[string]string]
}

func (i *icons) find(name string) g.Node {
	if ui.HasIcon(name) {
		return ui.Icon(name)
	}
	if i == nil || name == "" {
		return nil
	}
	i.load.Do(func() {
		if errors.Is(i.read(), npmcache.ErrNotFetched) {
			go func() { i.fetched(i.fetch()) }()
		}
	})
	shapes := i.shapes.Load()
	if shapes == nil || (*shapes)[name] == "" {
		return nil
	}
	return g.Raw(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">` + (*shapes)[name] + `</svg>`) // the pinned hash vouches for it
}

func (i *icons) fetch() error {
	if err := i.source.Fetch(context.Background()); err != nil {
		return err
	}
	return i.read()
}

func (i *icons) read() error {
	files, err := i.source.Read("icons.json")
	if err != nil {
		return err
	}
	var set struct {
		Icons map[string]struct {
			Body string `json:"body"`
		} `json:"icons"`
		Aliases map[string]struct {
			Parent string `json:"parent"`
		} `json:"aliases"`
	}
	if err := json.Unmarshal(files["icons.json"], &set); err != nil {
		return err
	}
	shapes := map[string]string{}
	for name, icon := range set.Icons {
		shapes[name] = icon.Body
	}
	for name, alias := range set.Aliases {
		shapes[name] = set.Icons[alias.Parent].Body
	}
	i.shapes.Store(&shapes)
	return nil
}
