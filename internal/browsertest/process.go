package browsertest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// chromium is the one process of this test binary. It starts when first needed, and ends when nothing holds it.
var chromium struct {
	sync.Mutex
	holders int
	ctx     context.Context
	stop    func()
}

// Suite is a package's tests, for a TestMain to run. They share one Chromium, which is slow to start.
type Suite struct{ *testing.M }

// Run runs the tests, and returns their exit status.
func (s Suite) Run() int {
	defer hold()()
	return s.M.Run()
}

func hold() (release func()) {
	chromium.Lock()
	defer chromium.Unlock()
	chromium.holders++
	return func() {
		chromium.Lock()
		defer chromium.Unlock()
		if chromium.holders--; chromium.holders == 0 && chromium.stop != nil {
			chromium.stop()
			chromium.ctx, chromium.stop = nil, nil
		}
	}
}

// running returns the context of a Chromium that outlasts the test.
func running(t testing.TB) context.Context {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("%v; install Chromium, or name it in $CHROMIUM", err)
	}
	t.Cleanup(hold())
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.ctx == nil {
		ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(patience),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			// Fewer processes, and none for the address bar: a window or a page costs about half.
			chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument"),
			chromedp.Flag("enable-features", "NetworkServiceInProcess2"), chromedp.Flag("in-process-gpu", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"),
		)...)
		ctx, stopBrowser := chromedp.NewContext(ctx)
		chromium.ctx, chromium.stop = ctx, func() {
			defer time.AfterFunc(patience, stopAllocator).Stop()
			_ = chromedp.Cancel(ctx) // a Chromium that is killed leaves a temporary folder
			stopBrowser()
			stopAllocator()
		}
	}
	if err := chromedp.Do(chromium.ctx); err != nil {
		t.Fatal(err)
	}
	return chromium.ctx
}
