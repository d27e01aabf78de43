package transport_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/morphogen-go/morphogen/cells/transport"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	manifest = value.MustParse(`{"cells":[]}`)
	ref      = manifest.Digest().String()
	file     = organism.BundleName(ref)
	bundle   = organism.BundleOf(ref, manifest).Value()
)

// secret stands in the credentials and the query of every base.
const secret = "hunter2"

func baseOf(server *httptest.Server) string {
	return strings.Replace(server.URL, "://", "://"+secret+":"+secret+"@", 1) + "/bundles/?token=" + secret
}

func read(t *testing.T, text string) (transport.Transports, error) {
	t.Helper()
	doc, err := document.Parse("t.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return transport.Read(doc)
}

// fetches checks a fetch from one place. A want of "" is the bundle, and any
// other is part of the failure's message.
func fetches(ctx context.Context, t *testing.T, place string, code organism.Code, want string) {
	t.Helper()
	transports, err := read(t, fmt.Sprintf(`{"shelf": %s}`, value.Text(place)))
	if err != nil {
		t.Fatal(err)
	}
	got, err := transports.Fetch(ctx, ref, "shelf")
	failure, failed := errors.AsType[*organism.Failure](err)
	switch {
	case want == "" && (err != nil || !got.Value().Equal(bundle)):
		t.Errorf("got %v, %v; want the bundle", got, err)
	case want != "" && (!failed || failure.Code != code || !strings.Contains(failure.Message, want)):
		t.Errorf("got %v; want %s with %q", err, code, want)
	case failed && strings.Contains(failure.Message, secret):
		t.Errorf("%v shows the secret", err)
	}
}

func TestFoldersAndServersAgree(t *testing.T) {
	otherRef := value.Null().Digest().String()
	for name, c := range map[string]struct {
		content string // "" for no file
		code    organism.Code
		want    string
	}{
		"bundle":          {content: bundle.String()},
		"byte order mark": {content: "\uFEFF" + bundle.String()},
		"absent":          {"", organism.StoreMiss, "has no " + file},
		"another root":    {organism.BundleOf(otherRef, manifest).Value().String(), organism.DigestMismatch, "is not " + ref},
		"changed value": {
			bundle.With("values", value.Object().With(otherRef, value.Int(1))).String(),
			organism.DigestMismatch, "does not have this digest",
		},
		"no JSON":   {"<html>", organism.IOFailed, file + ":1:1"},
		"no bundle": {"{}", organism.IOFailed, `"root" is missing`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			err := os.Mkdir("bundles", 0o700)
			if c.content != "" {
				err = os.WriteFile(filepath.Join("bundles", file), []byte(c.content), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
			server := httptest.NewServer(http.FileServer(http.Dir(".")))
			defer server.Close()
			fetches(t.Context(), t, "bundles", c.code, c.want)
			fetches(t.Context(), t, baseOf(server), c.code, c.want)
		})
	}
}

func TestServers(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect to another host was followed")
	}))
	defer elsewhere.Close()
	redirectTo := func(location string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				fmt.Fprint(w, bundle)
				return
			}
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"credentials are sent": {handler: func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password == secret && r.FormValue("token") == secret {
				fmt.Fprint(w, bundle)
			}
		}},
		"redirect":           {handler: redirectTo("/moved")},
		"redirect elsewhere": {redirectTo(elsewhere.URL + "?token=" + secret), "another origin"},
		"redirect loop":      {redirectTo("/again"), "more than 5 times"},
		"broken redirect":    {redirectTo("/%zz?token=" + secret), "Location header"},
		"refusal":            {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, "403 Forbidden"},
		"hang-up":            {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "EOF"},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		}, "ceiling of 64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(c.handler)
			defer server.Close()
			fetches(t.Context(), t, baseOf(server), organism.IOFailed, c.want)
		})
	}
}

func TestFetchEndsWithItsContext(t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	fetches(ctx, t, baseOf(silent), organism.IOFailed, "deadline exceeded")
}

func TestNames(t *testing.T) {
	named, err := read(t, `{"$schema": "x", "shelf": "bundles"}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		transports     transport.Transports
		ref, via, want string
	}{
		{named, ref, "", "<nil>"},
		{named, ref, "shlef", `STORE_MISS: no transport is named "shlef"; did you mean "shelf"?`},
		{named, "../x", "shelf", `STORE_MISS: "../x" is not a digest`},
		{transport.Transports{}, ref, "shelf", `STORE_MISS: no transport is named "shelf"; define it in a --transports file`},
	} {
		if got, err := c.transports.Fetch(t.Context(), c.ref, c.via); got != nil || fmt.Sprint(err) != c.want {
			t.Errorf("got %v, %v; want %s", got, err, c.want)
		}
	}
}

func TestReadReportsEveryProblem(t *testing.T) {
	_, err := read(t, `{
"a": "",
"b": "ftp://me:hunter2@example.com",
"c": "https://me:hunter2@example.com:port",
"d": "https://",
"e": []}`)
	const want = `t.json:2:6: a: expected a folder, or a valid http or https address
t.json:3:6: b: expected a folder, or a valid http or https address
t.json:4:6: c: expected a folder, or a valid http or https address
t.json:5:6: d: expected a folder, or a valid http or https address
t.json:6:6: e: expected text, got a list`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}
