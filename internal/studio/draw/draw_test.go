package draw

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/npmcache"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func html(node g.Node) string { return g.Group{node}.String() }

func panelOf(s viewtree.Surface, setting Setting) string {
	return html(new(Easel).Morph(&viewtree.Tree{ID: "m", Name: "M", Surface: &s}, setting).Panel())
}

// fill gives every text of a value the same content, and every list one entry.
func fill(v reflect.Value, text string, depth int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, depth)
	case reflect.Slice:
		if depth > 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0), text, depth-1)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, text, depth)
			}
		}
	default:
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"'></textarea><hostile onclick=x>`
	var tree viewtree.Tree
	var setting Setting
	fill(reflect.ValueOf(&tree).Elem(), markup, 4)
	fill(reflect.ValueOf(&setting).Elem(), markup, 4)
	tree.LaneHoles = nil
	for _, kind := range morph.Kinds() {
		tree.Surface.Blocks[0].Kind = kind.Kind()
		page := html(new(Easel).Morph(&tree, setting).Panel())
		if strings.Contains(page, "<hostile") || strings.Contains(page, `"'>`) || strings.Contains(page, "cannot be drawn") {
			t.Errorf("%s: %s", kind.Kind(), page)
		}
	}
}

func TestABrokenBlockFailsAlone(t *testing.T) {
	t.Parallel()
	page := panelOf(viewtree.Surface{Blocks: []viewtree.Block{
		{Kind: "timer", ID: "no-timer"},
		{Kind: "hologram", ID: "unknown"},
		{Kind: "tabs", ID: "tabs", Sections: []viewtree.Section{{Blocks: []viewtree.Block{{Kind: "view", ID: "view"}, {Kind: "text", ID: "a", Text: "beside it"}}}}},
		{Kind: "text", ID: "b", Text: "below it"},
	}}, Setting{Embed: func(string, *viewtree.Tree, viewtree.Block) g.Node { panic("no frame") }})
	for _, want := range []string{"cannot be drawn: runtime error", "kind “hologram”", "cannot be drawn: no frame", "beside it", "below it"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in %s", want, page)
		}
	}
}

func TestChrome(t *testing.T) {
	t.Parallel()
	cards := &viewtree.Board{Columns: []viewtree.Column{{Rows: []viewtree.Row{{Key: "a"}}}}}
	for name, c := range map[string]struct {
		surface    viewtree.Surface
		has, lacks string
	}{
		"card":      {viewtree.Surface{Place: "side", Header: true, Footer: true}, "m-header m-footer m-fold m-chrome-card", "/canvas"},
		"no header": {viewtree.Surface{Place: "side", Footer: true}, "m-footer", "m-header"},
		"no footer": {viewtree.Surface{Place: "side", Header: true}, "m-header", "m-footer"},
		"bare":      {viewtree.Surface{Place: "canvas", Chrome: "bare", Header: true, Footer: true, Board: cards, Layout: "free"}, "m-row m-unhide", "m-header m-footer m-zoom"},
		"canvas":    {viewtree.Surface{Place: "canvas", Header: true, Board: cards, StartsRuns: true}, "m-card-count board-model /canvas", "m-fold m-zoom"},
		"own board": {viewtree.Surface{Place: "canvas", Header: true}, "/canvas", "m-card-count board-model"},
	} {
		page := panelOf(c.surface, Setting{Helper: Helper{Status: "helper held"}, Hidden: []string{"b"}})
		for word := range strings.FieldsSeq(c.has + " " + c.lacks) {
			if want := strings.Contains(c.has, word); strings.Contains(page, word) != want {
				t.Errorf("%s: whether it has %s is not %v", name, word, want)
			}
		}
	}
}

func TestAChartTakesAnyNumbers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ points, want []float64 }{
		{[]float64{0, 0}, []float64{0, 0}},
		{[]float64{-5, 15}, []float64{0, 100}},
		{[]float64{-4, -2}, []float64{0, 50}},
		{[]float64{-1.7e308, 0, 1.7e308}, []float64{0, 50, 100}},
	} {
		var b viewtree.Block
		for _, n := range c.points {
			b.Items = append(b.Items, viewtree.Item{Number: n})
		}
		for i, n := range c.points {
			if got := scaleOf(&b).at(n); got != c.want[i] {
				t.Errorf("among %v, %v is at %v, want %v", c.points, n, got, c.want[i])
			}
		}
	}
}

func TestIconsAreFetchedWhenOneIsMissing(t *testing.T) {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	set := `{"icons": {"kite": {"body": "<path d=\"M1 1\"/>"}}, "aliases": {"glider": {"parent": "kite"}}}`
	if err := errors.Join(archive.AddFS(fstest.MapFS{"package/icons.json": {Data: []byte(set)}}), archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	mayAnswer := make(chan struct{})
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-mayAnswer
		_, _ = w.Write(tarball.Bytes())
	}))
	defer registry.Close()
	t.Setenv("npm_config_registry", registry.URL)
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	sum, fetched := sha512.Sum512(tarball.Bytes()), make(chan error)
	source := npmcache.Package{Name: "kites", Version: "1.0.0", Integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	all := &icons{source: source, fetched: func(err error) { fetched <- err }}

	if all.find("rocket") == nil || all.find("kite") != nil {
		t.Error("before they have come, only our own should be known")
	}
	close(mayAnswer)
	if err := <-fetched; err != nil {
		t.Fatal(err)
	}
	for _, known := range []*icons{all, {source: source}} { // the second has the cache
		if !strings.Contains(html(known.find("glider")), `<path d="M1 1"/>`) || known.find("zeppelin") != nil {
			t.Error("an alias should be known, and no other name")
		}
	}
}
