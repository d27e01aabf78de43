package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// api FOLDER: starts a loopback server, and sets $API to its host and port. It answers
// each request with the folder's file of that name, or else 403, and notes it in FOLDER/log.
func api(ts *testscript.TestScript, _ bool, args []string) {
	folder := ts.MkAbs(args[0])
	log, err := os.OpenFile(filepath.Join(folder, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		fmt.Fprintln(log, strings.Join(strings.Fields(fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("Authorization"), " ", string(sent))), " "))
		body, err := os.ReadFile(filepath.Join(folder, path.Base(r.URL.Path)))
		if err != nil {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write(body) // the script sees what did not arrive
	}))
	ts.Defer(func() { server.Close(); log.Close() })
	ts.Setenv("API", server.Listener.Addr().String())
}
