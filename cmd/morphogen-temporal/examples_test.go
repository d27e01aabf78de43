package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/temporaltest"
)

// Each example runs twice: with scripted answers, which the workflow holds, and
// with the same answers from a command, which a worker calls.
func testExamples(t *testing.T, server *temporaltest.Server) {
	t.Parallel()
	examples, _ := filepath.Abs("../../manifests/examples")
	manifests, _ := filepath.Glob(filepath.Join(examples, "*.morphogen.*"))
	if len(manifests) == 0 {
		t.Fatal("there are no examples")
	}
	u := newUser(t, server)
	if err := os.Mkdir(filepath.Join(u.dir, "scripted"), 0o700); err != nil {
		t.Fatal(err)
	}
	tools := []string{"--tools", filepath.Join(examples, "orders.tools.json")}
	commands := []string{"--executor-cmd", "answer-as scripted", "--gate-cmd", "answer-as scripted"}
	for _, way := range []string{"scripted", "commands"} { // a task queue each, since slots go with it
		u.worker(way, "WAY="+way, slices.Concat(tools, commands)...)
	}
	for _, manifest := range manifests {
		stem, _, _ := strings.Cut(manifest, ".morphogen.")
		name := filepath.Base(stem)
		compare := func(way string, both, local []string) {
			run := slices.Concat([]string{"run", manifest, "--args", stem + ".args.json"}, both)
			here := u.must(slices.Concat(run, local, tools, []string{"--dir", way + "-store"})...)
			there := u.must(slices.Concat(run, []string{u.at, "--task-queue", way, "-o", "there.json"})...)
			if !here.Equal(there) || here.Get("digest").IsZero() {
				t.Errorf("%s, with %s answers, gives here\n%s\nand on Temporal\n%s", name, way, here, there)
			}
			u.must("verify", "there.json", "--dir", "nowhere")
		}
		compare("scripted", []string{"--responses", stem + ".responses.json"}, []string{"-o", "scripted/" + name + ".json"})
		compare("commands", nil, commands)
	}
}
