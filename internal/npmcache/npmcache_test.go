package npmcache

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample(t *testing.T) (Package, []byte) {
	t.Helper()
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	must(t, archive.AddFS(fstest.MapFS{
		"package/index.js": {Data: []byte("main")}, "package/icons/a.svg": {Data: []byte("a")}, "package/README.md": {},
	}))
	must(t, errors.Join(archive.Close(), zipped.Close()))
	return Package{"@acme/kit", "1.2.3", integrity(tarball.Bytes())}, tarball.Bytes()
}

// newUser gives the test a home with an .npmrc, and none of the real user's settings.
func newUser(t *testing.T, npmrc string) (home string) {
	t.Helper()
	home = t.TempDir()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			t.Setenv(name, "")
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData", "PREFIX"} {
		t.Setenv(name, home)
	}
	must(t, os.WriteFile(filepath.Join(home, ".npmrc"), []byte(npmrc), 0o600))
	return home
}

func TestFetchOnceAndRead(t *testing.T) {
	kit, tarball := sample(t)
	var asked []string
	registry := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path+" "+r.Header.Get("Authorization"))
		_, _ = w.Write(tarball)
	}))
	defer registry.Close()
	t.Setenv("KIT_TOKEN", "sesame")
	home := newUser(t, "\ufeff; mine\r\nregistry = "+registry.URL+"/npm/ # ours\r\ncafile=~/ca.pem\r\n"+
		strings.TrimPrefix(registry.URL, "https:")+`/npm/:_authToken="${KIT_TOKEN}"`)
	must(t, os.WriteFile(filepath.Join(home, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw}), 0o600))

	if _, err := kit.Read("index.js"); !errors.Is(err, ErrNotFetched) {
		t.Fatalf("before fetching: %v", err)
	}
	must(t, kit.Fetch(t.Context()))
	must(t, kit.Fetch(t.Context()))
	if diff := cmp.Diff([]string{"/npm/@acme/kit/-/kit-1.2.3.tgz Bearer sesame"}, asked); diff != "" {
		t.Error(diff)
	}
	files, err := kit.Read("index.js", "icons/*.svg")
	must(t, err)
	if diff := cmp.Diff(map[string][]byte{"index.js": []byte("main"), "icons/a.svg": []byte("a")}, files); diff != "" {
		t.Error(diff)
	}
	if _, err := kit.Read("index.js", "lost.js"); err == nil || !strings.Contains(err.Error(), "no file lost.js") {
		t.Errorf("a missing file: %v", err)
	}

	file, _ := kit.file()
	must(t, os.WriteFile(file, []byte("damaged"), 0o600))
	if _, err := kit.Read("index.js"); !errors.Is(err, ErrNotFetched) {
		t.Errorf("a damaged cache: %v", err)
	}
	must(t, kit.Fetch(t.Context()))
	_, err = kit.Read("index.js")
	must(t, err)
}

func TestWrongBytesAreNotKeptAndTokensStayHome(t *testing.T) {
	kit, _ := sample(t)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "" {
			t.Errorf("the mirror was sent %q", got)
		}
		_, _ = w.Write([]byte("something else"))
	}))
	defer mirror.Close()
	registry := httptest.NewServer(http.RedirectHandler(mirror.URL, http.StatusFound))
	defer registry.Close()
	newUser(t, "registry="+registry.URL+"\n"+strings.TrimPrefix(registry.URL, "http:")+"/:_authToken=sesame")
	if err := kit.Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "pinned hash") {
		t.Errorf("Fetch: %v", err)
	}
	file, _ := kit.file()
	if _, err := os.Stat(file); err == nil {
		t.Error("it was kept")
	}
}

func TestWhichRegistry(t *testing.T) {
	for name, c := range map[string]struct{ variable, user, global, want string }{
		"none set":           {want: "registry.npmjs.org"},
		"global":             {global: "registry=https://global.example", want: "global.example"},
		"user over global":   {user: "registry=https://user.example", global: "registry=https://global.example", want: "user.example"},
		"variable over user": {variable: "https://env.example", user: "registry=https://user.example", want: "env.example"},
		"scope over all":     {variable: "https://env.example", global: "@acme:registry=https://scope.example", want: "scope.example"},
		"commented out":      {user: "# registry=https://user.example", want: "registry.npmjs.org"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newUser(t, c.user)
			t.Setenv("NPM_CONFIG_REGISTRY", c.variable)
			must(t, os.CopyFS(home, fstest.MapFS{"etc/npmrc": {Data: []byte(c.global)}, "project/.npmrc": {Data: []byte("registry=https://project.example")}}))
			t.Chdir(filepath.Join(home, "project"))
			config, err := readConfig()
			must(t, err)
			registry, err := config.registry("@acme/kit")
			must(t, err)
			if registry.Host != c.want {
				t.Errorf("got %s, want %s", registry.Host, c.want)
			}
		})
	}
}
