package agentlayer

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

const coder = `{"id": "coder", "kind": "agent", "system": "Be brief.", "prompt": "Mend src/api/login.go for APP-7.", "output": "text",
	"with": {"tree": {"value": "."}}, "bind": {"tree": "tree"}, "budget": {"maxTurns": 20},
	"tools": ["shell", "workspace.write", "workspace.search"]}`

// An agent is a scripted one, which makes some calls, one a turn.
type agent struct {
	*project
	organism *organism.Organism
	host     scheduler.Host
	asked    *scheduler.Request // its last request
	commands []string           // that its shell was given
}

func (p *project) hire(cell string, calls ...string) *agent {
	a := &agent{project: p}
	signatures := []organism.Callable{organism.Tool{Name: "shell", Inputs: []organism.Port{{Name: "command", Type: organism.Text}}}}
	a.host.Tools = map[string]scheduler.Executor{"shell": func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		a.commands = append(a.commands, r.Data.Get("command").TextOrEmpty())
		return scheduler.Answer{Output: value.Object()}, nil
	}}
	for _, entry := range workspace.Tools(func(string) (string, error) { return p.Project, nil }) {
		signatures, a.host.Tools[entry.Tool.Name] = append(signatures, entry.Tool), entry.Execute
	}
	a.host.Model = func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if a.asked = r; r.Turn < len(calls) {
			return scheduler.Answer{Output: value.MustParse(calls[r.Turn])}, nil
		}
		return scheduler.Answer{Output: value.Text("Done.")}, nil
	}
	registry, err := cells.Builtins().With(signatures...)
	p.must(err)
	a.organism, err = organism.Loader{Registry: registry}.LoadAlone(document.FromValue("", value.MustParse(`{"budgets": {"maxAgentCalls": 50}, "cells": [`+cell+`]}`)))
	p.must(err)
	return a
}

func (a *agent) governed() *agent {
	var err error
	a.organism, err = a.Govern(a.organism, &a.host, Session{})
	a.must(err)
	return a
}

// run returns a receipt that verifies as it is read from its bytes.
func (a *agent) run(want receipt.Outcome) *receipt.Receipt {
	a.Helper()
	r, err := scheduler.Run(a.Context(), a.organism, value.Value{}, a.host)
	a.must(err)
	if r.Outcome != want {
		a.Fatalf("the run is %s: %v", r.Outcome, r.Failure)
	}
	r, err = receipt.Parse("", r.Bytes())
	a.must(err)
	result, err := verify.Receipt(r, cells.Builtins())
	a.must(err)
	a.must(result.Err())
	return r
}

const (
	removeAll  = `{"tool": "shell", "inputs": {"command": "rm -rf build"}}`
	listFiles  = `{"tool": "shell", "inputs": {"command": "ls"}}`
	writeInfra = `{"tool": "workspace.write", "inputs": {"path": "infra/main.tf", "text": "x"}}`
)

func TestGuardsGovernAnAgentCell(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	a := p.hire(coder, removeAll, listFiles, writeInfra).governed()
	var denials []string
	a.host.Answered = func(r *scheduler.Request, answer scheduler.Answer) {
		if answer.Output.Get("decision").TextOrEmpty() == organism.CallDenied {
			denials = append(denials, r.Data.Get("tool").TextOrEmpty())
		}
	}
	waiting := a.run(receipt.Waiting)
	p.wantText(string(waiting.Bytes()), `"layer":{}`, `{"by":"careful/guard-0","decision":"deny","reason":"Careful: Delete one file at a time."}`, "Two people look at infra.")
	p.wantText(a.asked.Body.String(), "REJECTED", "Delete one file at a time.", "!cells", "!<board")
	if _, err := os.Stat(filepath.Join(p.Project, "infra")); err == nil || len(a.commands) != 1 || len(denials) != 1 {
		t.Fatalf("before any approval, it ran %q and wrote: %t; the denials are %q", a.commands, err == nil, denials)
	}

	for _, decision := range []string{organism.Reject, organism.Approve} {
		again := p.hire(coder, removeAll, listFiles, writeInfra)
		var err error
		again.organism, err = verify.Organism(waiting, cells.Builtins())
		p.must(err)
		p.must(p.Resume(again.organism, &again.host, Session{}))
		again.host.Gate = func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			p.wantText(r.Reason, "Two people")
			return scheduler.Answer{Output: value.Text(decision)}, nil
		}
		again.run(receipt.Complete)
		if _, err := os.Stat(filepath.Join(p.Project, "infra", "main.tf")); (err == nil) != (decision == organism.Approve) {
			t.Errorf("after %s: %v", decision, err)
		}
	}
}

func TestWithoutASayTheLayerLeavesNoTrace(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	plain := p.hire(coder, listFiles).run(receipt.Complete)
	p.must(p.catalog.SetReachesAll(true))
	if got := p.hire(coder, listFiles).governed().run(receipt.Complete); !bytes.Equal(got.Bytes(), plain.Bytes()) {
		t.Errorf("with no morphs, the receipt is\n%s", got.Bytes())
	}
	if _, err := os.Stat(filepath.Join(p.Project, ".morphogen")); err == nil {
		t.Error("the store was opened")
	}
}

func TestASpawnedAgentIsGovernedToo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	spawn := `{"id": "s", "kind": "spawn", "allow": {"tools": ["shell", "workspace.write", "workspace.search"]},
		"with": {"manifest": {"value": {"interface": {}, "cells": [` + coder + `]}}}}`
	a := p.hire(spawn, removeAll).governed()
	if a.run(receipt.Complete); len(a.commands) > 0 || a.asked.Turn != 1 {
		t.Errorf("it ran %q", a.commands)
	}
}

func TestGuardsOutlastTheirFileAndReachARunThatHasBegun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	begun := p.hire(coder, removeAll, writeInfra)
	p.must(p.Resume(begun.organism, &begun.host, Session{}))
	spoiling := p.hire(coder, removeAll).governed()
	p.write(".cells/careful.json", "{}")
	for _, a := range []*agent{begun, spoiling} {
		if a.run(receipt.Complete); len(a.commands) > 0 {
			t.Errorf("it ran %q", a.commands)
		}
	}
	p.wantText(begun.asked.Body.String(), "Two people look at infra.")
}

func TestACheckWithNoAnswerDenies(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	a := p.hire(coder, listFiles).governed()
	delete(a.host.Tools, organism.LayerCheck)
	if a.run(receipt.Complete); len(a.commands) > 0 {
		t.Errorf("it ran %q", a.commands)
	}
}

func TestASearchLeavesOutAHiddenMorph(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".cells/diary.json", diary)
	p.write("notes.txt", "I think so.")
	p.must(p.catalog.SetHidden("diary", true))
	r := p.hire(coder, `{"tool": "workspace.search", "inputs": {"pattern": "think|name"}}`).governed().run(receipt.Complete)
	p.wantText(string(r.Bytes()), "notes.txt:1:I think so.", "!diary", "!Diary", "!colleagues")
}
