// Package browsertest drives a real Chromium for tests. An error in a page's
// console, which includes a breach of its security policy, fails the test.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/waittest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// patience bounds each step. It is long, since a test may share its machine.
const patience = 30 * time.Second

// Browser is a window with cookies and storage of its own. Selectors are CSS.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	expected []string
}

// Open returns one that closes with the test. Without Chromium it skips the
// test, or fails it under CI.
func Open(t testing.TB) *Browser {
	t.Helper()
	ctx, closeWindow := chromedp.NewContext(running(t), chromedp.WithNewBrowserContext())
	b := &Browser{t: t, ctx: ctx}
	messages := chromedp.Console(ctx) // which opens the window
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.hear(message)
		}
	})
	t.Cleanup(func() {
		closeWindow()
		listening.Wait()
	})
	b.Resize(1280, 800)
	return b
}

func (b *Browser) hear(m chromedp.ConsoleMessage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isExpected := slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(m.Text, part) })
	if (m.Type == chromedp.ConsoleError || m.IsException()) && !isExpected {
		b.t.Errorf("console: %s (%s)", m.Text, m.URL)
	}
}

// ExpectError lets pass the console errors that hold a text, such as "404".
func (b *Browser) ExpectError(part string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, part)
}

func attempt[T any](b *Browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// Run is for any action of chromedp's that has no method here.
func Run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := attempt(b, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, once it has one.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return Run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Go loads a page.
func (b *Browser) Go(url string) {
	b.t.Helper()
	Run(b, chromedp.Navigate(url))
}

// WaitFor waits until a JavaScript expression holds, on this page or a later one.
func (b *Browser) WaitFor(expression string) {
	b.t.Helper()
	once[bool](b, expression, "true")
}

// once waits until a condition holds, and returns what an expression gives in that same moment.
func once[T any](b *Browser, condition, expression string) T {
	b.t.Helper()
	var last error
	for range waittest.Looks(patience) {
		var result []T
		result, last = attempt(b, chromedp.Evaluate[[]T](`document.readyState == "complete" && (`+condition+`) ? [`+expression+`] : []`))
		if len(result) > 0 {
			return result[0]
		}
	}
	b.t.Fatalf("%s never held (%v); the page is\n%s", condition, last, Eval[string](b, `location.href + "\n" + document.body.innerText`))
	return *new(T)
}

func quote(text string) string { return value.Text(text).String() }

func first(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

// WaitText waits until some element that matches holds a text.
func (b *Browser) WaitText(selector, text string) {
	b.t.Helper()
	b.WaitFor(fmt.Sprintf(`[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))`, quote(selector), quote(text)))
}

// Text returns that of the first element that matches, once there is one.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return once[string](b, first(selector), first(selector)+".textContent")
}

// middleOf is a JavaScript function that gives an element's.
const middleOf = `(e => { const box = e.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2] })`

// Middle returns that of the first element that matches, once it shows.
func (b *Browser) Middle(selector string) (x, y float64) {
	b.t.Helper()
	at := once[[2]float64](b, first(selector)+"?.checkVisibility()", middleOf+"("+first(selector)+")")
	return at[0], at[1]
}

// Click presses the mouse on the first element that matches, once it shows.
func (b *Browser) Click(selector string, options ...chromedp.MouseOption) {
	b.t.Helper()
	once[bool](b, first(selector)+"?.checkVisibility()", "("+first(selector)+`.scrollIntoView({block: "center", inline: "center"}), true)`)
	x, y := b.Middle(selector)
	Run(b, chromedp.MouseClickXY(x, y, options...))
}

// ClickText presses the mouse on the first element that matches, shows and holds a text.
func (b *Browser) ClickText(selector, text string) {
	b.t.Helper()
	at := once[[2]float64](b,
		fmt.Sprintf(`window.found = [...document.querySelectorAll(%s)].find(e => e.textContent.includes(%s) && e.checkVisibility())`, quote(selector), quote(text)),
		`(found.scrollIntoView({block: "nearest", inline: "nearest"}), `+middleOf+`(found))`)
	Run(b, chromedp.MouseClickXY(at[0], at[1]))
}

// WaitShown waits until the first element that matches shows.
func (b *Browser) WaitShown(selector string) {
	b.t.Helper()
	b.WaitFor(first(selector) + "?.checkVisibility()")
}

// WaitGone waits until it does not, or there is none.
func (b *Browser) WaitGone(selector string) {
	b.t.Helper()
	b.WaitFor("!" + first(selector) + "?.checkVisibility()")
}

// Drag takes one element to the middle of another with the mouse. Both must be in view.
func (b *Browser) Drag(from, to string) {
	b.t.Helper()
	fromX, fromY := b.Middle(from)
	toX, toY := b.Middle(to)
	b.DragThrough([2]float64{fromX, fromY}, [2]float64{(fromX + toX) / 2, (fromY + toY) / 2}, [2]float64{toX, toY})
}

// DragThrough presses the mouse at the first of some points, and lets go at the last.
func (b *Browser) DragThrough(points ...[2]float64) {
	b.t.Helper()
	held := func(p *input.DispatchMouseEventParams) { p.Button, p.Buttons = input.MouseButtonLeft, 1 }
	start, end := points[0], points[len(points)-1]
	Run(b, chromedp.MouseEvent(chromedp.MousePressed, start[0], start[1], held, chromedp.ClickCount(1)))
	for _, at := range points[1:] {
		Run(b, chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1], held))
	}
	Run(b, chromedp.MouseEvent(chromedp.MouseReleased, end[0], end[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// Type enters a text in a field, in place of what it holds.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	once[bool](b, first(selector), fmt.Sprintf(`(%s.focus(), %[1]s.select(), document.execCommand("insertText", false, %s))`, first(selector), quote(text)))
}

// Press presses keys. Package kb of chromedp names those that are no character.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	Run(b, chromedp.KeyEvent(keys))
}

// Enter presses Enter as a keyboard does: unlike Press, it types nothing if the page takes the key.
func (b *Browser) Enter() {
	b.t.Helper()
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, key); err != nil {
		b.t.Fatal(err)
	}
}

// BringToFront makes this the browser's active tab.
func (b *Browser) BringToFront() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}); err != nil {
		b.t.Fatal(err)
	}
}

// Resize sets the size of the window's inside.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	Run(b, chromedp.EmulateViewport(width, height))
}

// Shots fails the test if the page is too wide for a phone. If $SHOTS names a
// folder, it also saves the page there, light and dark, wide and narrow.
func (b *Browser) Shots(name string) {
	b.t.Helper()
	b.Resize(400, 800)
	if width := Eval[int](b, "document.documentElement.scrollWidth"); width > 400 {
		b.t.Errorf("%s is %d px wide in a window of 400", name, width)
	}
	b.save(name + "-%s-narrow.png")
	b.Resize(1280, 800)
	b.save(name + "-%s-wide.png")
}

func (b *Browser) save(pattern string) {
	b.t.Helper()
	folder := os.Getenv("SHOTS")
	if folder == "" {
		return
	}
	Eval[bool](b, "scrollTo(0, 0), true")
	for _, scheme := range []string{"dark", "light"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
			b.t.Fatal(err)
		}
		const lossless = 100
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf(pattern, scheme)), Run(b, chromedp.FullScreenshot(lossless)), 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
}
