package shot

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

const queue = `{"name": "Queue",
	"surface": {"place": "side", "blocks": [{"kind": "text", "text": "Three reviews wait"}, {"kind": "view", "height": 300,
		"css": "p { background: #f0f; height: 200px }", "module": "export default ({h}) => () => h('p')"}]},
	"extensions": [{"id": "strip", "target": "status.after", "blocks": [{"kind": "text", "text": "3 reviews"}]}]}`

func TestScreenshots(t *testing.T) {
	t.Setenv("npm_config_registry", npmtest.Registry(t))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	p := morphstest.New(t)
	take := func(widths string) (all []image.Image) {
		screen, err := p.View(t.Context(), "queue")
		p.Must(err)
		pictures, err := Take(t.Context(), p.Runtime, screen, widths)
		if errors.Is(err, ErrNoBrowser) && os.Getenv("CI") == "" {
			t.Skip(err)
		}
		p.Must(err)
		for _, picture := range pictures {
			decoded, err := png.Decode(bytes.NewReader(picture.PNG))
			p.Must(err)
			if all = append(all, decoded); os.Getenv("SHOTS") != "" {
				p.Must(os.WriteFile(filepath.Join(os.Getenv("SHOTS"), "shot-"+picture.Name+".png"), picture.PNG, 0o600))
			}
		}
		return all
	}
	magenta := color.RGBA{0xff, 0, 0xff, 0xff}

	p.Write("queue", queue)
	held := take("900, extension:strip")
	for i, want := range []struct{ width, least, most int }{{900, 350, 500}, {480, 20, 80}} {
		if size, seen := held[i].Bounds().Size(), shades(held[i]); size.X != want.width || size.Y < want.least || size.Y > want.most || len(seen) < 10 || seen[magenta] {
			t.Errorf("picture %d is %v, in %d shades; its view ran: %t", i, size, len(seen), seen[magenta])
		}
	}
	p.Install("queue", queue)
	if approved := take("")[0]; approved.Bounds().Dx() != 380 || !shades(approved)[magenta] {
		t.Errorf("the picture is %v, and lacks the approved view", approved.Bounds().Size())
	}
}

func shades(picture image.Image) map[color.Color]bool {
	seen := map[color.Color]bool{}
	for x := range picture.Bounds().Dx() {
		for y := range picture.Bounds().Dy() {
			seen[color.RGBAModel.Convert(picture.At(x, y))] = true
		}
	}
	return seen
}

func TestWidthsThatCannotBeDrawn(t *testing.T) {
	t.Parallel()
	for widths, want := range map[string]string{
		"wide": "a width is", "40": "160 to 2560", "extension:none": "no such extension", "1,2,3,4,5,6,7": "at most 6", "": "no surface", "tab": "no surface",
	} {
		if _, err := posesOf(new(viewtree.Tree), widths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", widths, err)
		}
	}
}
