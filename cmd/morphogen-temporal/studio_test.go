package main

import (
	"bufio"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/temporaltest"
)

func testStudio(t *testing.T, server *temporaltest.Server) {
	t.Parallel()
	u := newUser(t, server)
	u.worker(t.Name(), "WORKER=1")
	serve := u.command("serve", "--no-open", u.at, "--dir", "another-machine")
	printed, err := serve.StdoutPipe()
	if err != nil || serve.Start() != nil {
		t.Fatal("serve did not start:", err)
	}
	t.Cleanup(func() { _ = serve.Wait() })
	address, _ := bufio.NewReader(printed).ReadString('\n')
	page := browsertest.Open(t)
	page.Go(strings.TrimSpace(address))
	origin := browsertest.Eval[string](page, "location.origin")
	page.Go(origin + "/gates")

	refund, _ := filepath.Abs("../../manifests/examples/refund")
	run := u.must("run", refund+".morphogen.yaml", "--args", refund+".args.json", u.at, "--detach", "--json").Get("run").TextOrEmpty()
	page.WaitText("main", "This claim is over the automatic limit")
	page.Click(`button[value='"refund"']`)
	page.WaitText("main", "verified")
	if refund := u.must("resume", run, u.at).Get("outputs").Get("decision").Get("refund").String(); refund != "184.5" {
		t.Errorf("after the studio's answer, the refund is %q", refund)
	}
}
