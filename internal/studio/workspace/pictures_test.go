package workspace_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

func TestNoPictureIsLoadedUntilTheProjectIsTrusted(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "image/svg+xml")
		fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>`)
	}))
	t.Cleanup(server.Close)
	r := newRig(t, nil)
	r.Must(r.Write("beacon", strings.ReplaceAll(`{"pigment": {"backdrop": "$URL/a"}, "surface": {"place": "dock", "backdrop": "$URL/b",
		"items": [{"text": "A row", "image": "$URL/c"}],
		"blocks": [{"kind": "image", "src": "$URL/d"}, {"kind": "avatars", "items": [{"name": "Ada", "image": "$URL/e"}]},
			{"kind": "gallery", "items": [{"label": "F", "image": "$URL/f"}]}]}}`, "$URL", server.URL)).Problems.Err())
	r.start()
	const pictures = `document.querySelectorAll(".m-panel img[src], [data-m-backdrop]").length`
	r.WaitText(".m-panel", "The picture waits until you trust this project")
	if n := browsertest.Eval[int](r.Browser, pictures); n > 0 || requests.Load() > 0 {
		t.Fatalf("the page has %d pictures, and has asked for %d", n, requests.Load())
	}
	r.Must(r.Catalog.Trust(true))
	r.WaitFor(pictures + " >= 6")
}
