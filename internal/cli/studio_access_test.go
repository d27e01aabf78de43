//go:build linux

package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

func TestStudioKeepsItsSecretsFromOthersOnTheMachine(t *testing.T) {
	t.Parallel()
	s := newStudioProject(t, nil)
	opener := filepath.Join(s.dir, "bin", "xdg-open")
	s.write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$*\" >opening && mv opening opened\n")
	if err := os.Chmod(opener, 0o700); err != nil {
		t.Fatal(err)
	}
	s.env = s.command().Env
	s.env = append(s.env, "PATH="+filepath.Dir(opener)+":"+os.Getenv("PATH"))
	s.serve("--no-open=false")
	var invitation string
	eventually(t, "a browser is opened", func() bool {
		commandLine, _ := os.ReadFile(filepath.Join(s.dir, "opened"))
		invitation = string(commandLine)
		return invitation != ""
	})
	if info, err := os.Stat(invitation); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the browser is opened on %s, which is no private file", invitation)
	}
	b := browsertest.Open(t)
	b.Go("file://" + invitation)
	b.WaitShown(".ws-welcome")
	if _, err := os.Stat(invitation); err == nil {
		t.Error("the invitation outlived its use")
	}

	b.Go(s.url)
	b.WaitShown(".ws-welcome")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "cookies: %d", len(r.Cookies()))
	}))
	defer other.Close()
	for _, address := range []string{other.URL, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)} {
		b.Go(address)
		if got := b.Text("body"); got != "cookies: 0" {
			t.Errorf("another server, at %s, gets %s", address, got)
		}
	}
}
