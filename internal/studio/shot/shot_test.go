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

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

func sample() *morphs.Screen {
	text := []viewtree.Block{{ID: "a", Kind: "text", Text: "Three reviews wait"}}
	return &morphs.Screen{Morph: new(morphs.Morph), Tree: &viewtree.Tree{
		ID: "queue", Name: "Queue",
		Surface:    &viewtree.Surface{Place: "side", Header: true, Blocks: append(text, viewtree.Block{ID: "b", Kind: "view", Height: 300})},
		Extensions: []viewtree.Extension{{ID: "strip", Target: "status.after", Blocks: text}},
	}}
}

func TestScreenshots(t *testing.T) {
	t.Parallel()
	pictures, err := Take(t.Context(), studiotest.New(t).Store, sample(), "side, 900,extension:strip")
	if errors.Is(err, ErrNoBrowser) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil || len(pictures) != 3 {
		t.Fatal(len(pictures), err)
	}
	for i, want := range []struct{ width, least, most int }{{380, 350, 500}, {900, 350, 500}, {480, 20, 80}} {
		picture, err := png.Decode(bytes.NewReader(pictures[i].PNG))
		if err != nil {
			t.Fatal(err)
		}
		if size := picture.Bounds().Size(); size.X != want.width || size.Y < want.least || size.Y > want.most || shades(picture) < 10 {
			t.Errorf("%s is %v, in %d shades", pictures[i].Name, size, shades(picture))
		}
		if folder := os.Getenv("SHOTS"); folder != "" {
			_ = os.WriteFile(filepath.Join(folder, "shot-"+pictures[i].Name+".png"), pictures[i].PNG, 0o600)
		}
	}
}

func shades(picture image.Image) int {
	seen := map[color.Color]bool{}
	for x := range picture.Bounds().Dx() {
		for y := range picture.Bounds().Dy() {
			seen[picture.At(x, y)] = true
		}
	}
	return len(seen)
}

func TestWidthsThatCannotBeDrawn(t *testing.T) {
	t.Parallel()
	for widths, want := range map[string]string{
		"wide": "a width is", "40": "160 to 2560", "extension:none": "no such extension", "1,2,3,4,5,6,7": "at most 6",
	} {
		if _, err := posesOf(sample().Tree, widths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", widths, err)
		}
	}
}
