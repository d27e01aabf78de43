package shot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// A pose is one picture to take: of the surface, or else of some blocks.
type pose struct {
	name   string
	width  int
	fills  bool // the whole height of the window
	blocks []viewtree.Block
	shape  draw.Shape
}

const (
	narrowest, widest   = 160, 2560
	windowHeight        = 800
	chatWidth, barWidth = 760, 480
	paneWidth           = 380
	pageWidth           = 1040
)

func widthOf(place string) int {
	return map[string]int{"sidebar": 260, "float": 340, "side": paneWidth, "dock": chatWidth, "tab": pageWidth, "canvas": 1440}[place]
}

// posesOf reads a list such as "dock,side,900,extension:strip". By default, it is
// the surface in its own place, or else each extension.
func posesOf(tree *viewtree.Tree, widths string) (poses []pose, err error) {
	words := strings.FieldsFunc(widths, func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case len(words) > agentlayer.MostPictures:
		return nil, fmt.Errorf("give at most %d widths at once", agentlayer.MostPictures)
	case len(words) > 0:
	case tree.Surface != nil:
		words = []string{tree.Surface.Place}
	case len(tree.Extensions) == 0:
		return nil, errors.New("the morph has no surface or extension to draw")
	default:
		for _, e := range tree.Extensions {
			words = append(words, "extension:"+e.ID)
		}
	}
	for _, word := range words {
		p, err := poseOf(tree, word)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", word, err)
		}
		poses = append(poses, p)
	}
	return poses, nil
}

func poseOf(tree *viewtree.Tree, word string) (pose, error) {
	if id, ok := strings.CutPrefix(word, "extension:"); ok {
		at := slices.IndexFunc(tree.Extensions, func(e viewtree.Extension) bool { return e.ID == id })
		if at < 0 {
			return pose{}, errors.New("the morph has no such extension")
		}
		return extensionPose(tree.Extensions[at]), nil
	}
	p := pose{name: word, width: widthOf(word)}
	if p.width == 0 {
		p.width, _ = strconv.Atoi(word)
	}
	switch {
	case p.width < narrowest || p.width > widest:
		return p, fmt.Errorf("a width is sidebar, float, side, dock, tab, canvas, extension:ID, or %d to %d pixels", narrowest, widest)
	case tree.Surface == nil:
		return p, errors.New("the morph has no surface")
	}
	p.fills = tree.Surface.Place == "tab" || tree.Surface.Place == "canvas"
	return p, nil
}

func extensionPose(e viewtree.Extension) pose {
	p := pose{name: "extension-" + e.ID, width: chatWidth, blocks: e.Blocks, shape: draw.ShapeOf(e.Target)}
	switch {
	case p.shape == draw.Page:
		p.width, p.fills = pageWidth, true
	case p.shape == draw.Bar:
		p.width = barWidth
	case e.Target == "files.after":
		p.width = widthOf("sidebar")
	case e.Target == "context.before":
		p.width = paneWidth
	}
	return p
}
