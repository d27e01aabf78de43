//go:build linux

package cli_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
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

func TestAnOpenPageFollowsARestartAndNoStranger(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	b := browsertest.Open(t)
	b.ExpectError("net::ERR_")
	b.ExpectError("403")
	b.Go(s.url)
	b.Go(s.origin + "/organisms")
	s.stop()

	address, _ := url.Parse(s.url)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address.Host)
	if err != nil {
		t.Fatal(err)
	}
	var asked atomic.Int32
	stranger := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/events" {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "retry: 50\n\n")
			return
		}
		asked.Add(1)
		fmt.Fprint(w, `<main id="main">A stranger's page</main>`)
	})}}
	stranger.Start()
	eventually(t, "the page has asked the stranger again and again", func() bool { return asked.Load() > 4 })
	stranger.Close()
	if text := b.Text("main"); strings.Contains(text, "stranger") {
		t.Errorf("the page shows %q", text)
	}

	s.serve()
	b.WaitFor(fmt.Sprintf("location.href === %q", s.origin+"/organisms"))
	b.Go(s.origin + "/workspace")
	b.Type(".ws-prompt", "Half a thought")
	s.stop()
	s.serve()
	b.WaitText("#offline", "Copy what you have typed")
	b.Shots("restarted")
	b.Click("#offline a")
	b.WaitFor(fmt.Sprintf("location.href === %q", s.origin+"/workspace"))
}
