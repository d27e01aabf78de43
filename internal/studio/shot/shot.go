// Package shot takes screenshots of a morph, as the studio draws it, in Chromium.
package shot

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

//go:embed *.css
var files embed.FS

// ErrNoBrowser is the error where Chromium is not installed.
var ErrNoBrowser = errors.New("screenshots need Chromium or Chrome on the PATH, or named in $CHROMIUM; without one, debug says what would be drawn")

func findBrowser() (string, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome", "chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	if named := os.Getenv("CHROMIUM"); named != "" {
		names = []string{named}
	}
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", ErrNoBrowser
}

const patience = 2 * time.Minute

// Take draws a morph at each of some widths, as in "side,900,extension:strip".
// It serves the pages from a studio of its own, which ends with it.
func Take(ctx context.Context, runtime *morphs.Runtime, screen *morphs.Screen, widths string) (pictures []agentlayer.Picture, err error) {
	poses, err := posesOf(screen.Tree.In(sampleLane), widths)
	if err != nil {
		return nil, err
	}
	program, err := findBrowser()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "shot") // an empty project, so that nothing is watched
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)

	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server := studio.New(studio.Config{Store: runtime.Store, Folder: folder})
	defer addPages(server, runtime, screen, poses).Close()
	if err := server.Listen(ctx, "127.0.0.1:0"); err != nil {
		return nil, err
	}
	serving.Go(func() { _ = server.Serve(ctx) }) // the browser tells if it has stopped

	ctx, closeBrowser := openBrowser(ctx, program, screen.Morph.MayUseNetwork())
	defer closeBrowser()
	for i, p := range poses {
		png, err := capture(ctx, server.URL("/shot/"+strconv.Itoa(i)), p)
		if err != nil {
			return nil, fmt.Errorf("the browser took no screenshot: %w", err)
		}
		pictures = append(pictures, agentlayer.Picture{Name: p.name, PNG: png})
	}
	return pictures, nil
}

// sampleLane fills the holes that a chat would.
var sampleLane = viewtree.Lane{Label: "Tab 1", Mode: "Default"}

func addPages(server *studio.Server, runtime *morphs.Runtime, screen *morphs.Screen, poses []pose) *viewframe.Frames {
	easel := draw.NewEasel(server, func(error) {}) // a label stands without its icon
	frames := newFrames(runtime, easel)
	frames.Routes(server)
	for i, p := range poses {
		server.Page("/shot/"+strconv.Itoa(i), func(*http.Request) (ui.Page, error) {
			m := easel.Morph(screen.Tree, draw.Setting{Mount: "shot", Lane: sampleLane, Embed: embedder(frames, screen.Morph), Offline: !screen.Morph.Trusted})
			drawing := m.Panel()
			if p.shape != "" {
				drawing = m.Blocks(p.blocks, p.shape)
			}
			return ui.Page{
				Title: screen.Tree.Name, App: true, Assets: slices.Concat(draw.Assets(), frameAssets(), ui.Assets("shot", files)),
				Body: g.Group{ui.Offline(), h.Div(h.ID("place"), c.Classes{"shot-fills": p.fills}, drawing)},
			}, nil
		})
	}
	return frames
}

// openBrowser lets a page load pictures only if its morph may use the network.
func openBrowser(ctx context.Context, program string, online bool) (_ context.Context, stop func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("force-prefers-reduced-motion", true))
	if !online {
		options = append(options, chromedp.Flag("no-proxy-server", true), chromedp.Flag("blink-settings", "imagesEnabled=false"),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost"))
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	return ctx, func() {
		_ = chromedp.Cancel(ctx) // asked to quit, it removes its folder among the temporary files; killed, it cannot
		stopBrowser()
		stopAllocator()
	}
}

// measure waits a while for views and pictures, and gives the height of the drawing.
const measure = `(async () => {
	const pause = ms => new Promise(done => setTimeout(done, ms));
	for (let i = 0; i < 600 && document.querySelector(".vf[data-kind=view]:not([data-state])"); i++) await pause(50);
	const pictures = [...document.images].map(image => (image.loading = "eager", image.decode()));
	await Promise.race([Promise.allSettled([document.fonts.ready, ...pictures]), pause(3000)]);
	if (document.querySelector(".vf")) await pause(500); // to paint, and to tell its height
	return Math.ceil(document.getElementById("place").getBoundingClientRect().height);
})()`

func capture(ctx context.Context, address string, p pose) ([]byte, error) {
	const tallest = 2400
	if _, err := chromedp.Run(ctx, chromedp.EmulateViewport(int64(p.width), windowHeight)); err != nil {
		return nil, err
	}
	if _, err := chromedp.Run(ctx, chromedp.Navigate(address)); err != nil {
		return nil, err
	}
	height, err := chromedp.Run(ctx, chromedp.Evaluate[int64](measure, chromedp.EvalAwaitPromise))
	if err != nil {
		return nil, err
	}
	if _, err := chromedp.Run(ctx, chromedp.EmulateViewport(int64(p.width), min(height, tallest))); err != nil {
		return nil, err
	}
	return chromedp.Run(ctx, chromedp.CaptureScreenshot())
}
