package install_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

func named(name string) string { return fmt.Sprintf(`{"schemaVersion": 1, "name": %q}`, name) }

func serve(t *testing.T, files map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch text, found := files[r.URL.Path]; {
		case !found:
			http.NotFound(w, r)
		case strings.HasPrefix(text, "http"):
			http.Redirect(w, r, text, http.StatusFound)
		default:
			fmt.Fprint(w, text)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func describe(got install.Morph, err error) string {
	if err != nil {
		return err.Error()
	}
	f, err := morph.Parse("a.json", got.Text)
	if err != nil || len(f.Dropped) > 0 || f.Source.Fingerprint == "" || f.Source.At == "" {
		return fmt.Sprintf("%s, %v", got.Text, err)
	}
	return fmt.Sprint(got.ID, " is ", f.Name, " from ", f.Source.URL, ".")
}

func TestInstaller(t *testing.T) {
	elsewhere := serve(t, map[string]string{"/x.json": named("Elsewhere")})
	gitHub := serve(t, map[string]string{
		"/acme/tools/HEAD/m/queue.json":  named("Queue"),
		"/acme/tools/fix/one/queue.json": named("Branch"),
		"/acme/tools/HEAD/page.json":     "<html>",
		"/acme/tools/HEAD/huge.json":     strings.Repeat(" ", 5<<20),
		"/acme/tools/HEAD/moved.json":    elsewhere + "/x.json",
		"/proxysoul/Empryo/HEAD/morphs/index.json": `{"version": 1, "entries": [
			{"ref": "acme/tools/m/queue.json", "name": "The queue", "requires": {}, "official": true},
			{"ref": "acme/tools/wiki.json"}, {"ref": "` + elsewhere + `/x.json"}, {"name": 1}]}`,
	})
	ours := serve(t, map[string]string{"/cells/index.json": `{"version": 1, "entries": [{"ref": "wiki.json", "name": "Wiki"}]}`, "/cells/wiki.json": named("Ours")})
	in := install.Installer{GitHub: gitHub, Directories: []string{ours + "/cells/index.json?token=hunter2"}}

	for ref, want := range map[string]string{
		"acme/tools/m/queue.json":                                       "queue is Queue from " + gitHub + "/acme/tools/HEAD/m/queue.json.",
		"acme/tools/queue.json@fix/one":                                 "queue is Branch",
		"https://github.com/acme/tools/blob/fix/one/queue.json?plain=1": "queue is Branch",
		ours + "/cells/wiki.json?token=hunter2":                         "wiki is Ours from " + ours + "/cells/wiki.json.",

		"acme/tools/absent.json":   "HTTP 404",
		"acme/tools/page.json":     "page.json:1:1",
		"acme/tools/huge.json":     "larger than 4096 KB",
		"acme/tools/moved.json":    "redirects to another host",
		"acme/tools/../other.json": "is not of the form",
		"acme/queue.json":          "is not of the form",
		elsewhere + "/x.json":      "only from GitHub and from your directories",
	} {
		if got := describe(in.Get(t.Context(), ref)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", ref, got, want)
		}
	}
	for name, want := range map[string]string{"wiki": "is Ours", "the queue": "is Queue", "x": "only from GitHub", "queu": `did you mean "queue"?`} {
		if got := describe(in.Find(t.Context(), name)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}

	in.Directories = append(in.Directories, ours+"/cells/wiki.json?token=hunter2")
	list := in.List(t.Context())
	if len(list[0].Entries) != 1 || !strings.Contains(list[1].Error, "wiki.json is not a directory") || len(list[2].Entries) != 3 {
		t.Errorf("got %+v", list)
	}
	if _, err := in.Find(t.Context(), "queue"); err == nil {
		t.Error("the public directory stood in for one that failed")
	}
}

func TestASignatureSurvives(t *testing.T) {
	signed, err := morph.Sign("a.json", []byte(named("Signed")), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	file := filepath.Join(t.TempDir(), "signed.json")
	if err != nil || os.WriteFile(file, signed, 0o600) != nil {
		t.Fatal(err)
	}
	got, err := install.File(file)
	if text := describe(got, err); text != "signed is Signed from signed.json." {
		t.Fatal(text)
	}
	f, _ := morph.Parse("a.json", got.Text)
	if key, err := f.Signer(); key == nil {
		t.Error(err)
	}
}
