package cli

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// printQuestion shows in full what a person is asked about.
func printQuestion(p *printer, r *scheduler.Request) {
	shown := r.Data
	if r.Question == nil {
		p.line("  This call of %s went out, and its outcome is unknown.", view.Flat(r.Tool.Name))
	} else {
		for line := range strings.Lines(r.Question.Prompt) {
			p.line("  %s", strings.TrimRight(line, "\n"))
		}
		context := r.Body.Get("context")
		shown = context.Get("inputs")
		for _, key := range []string{"note", "cells"} {
			if v := context.Get(key); !v.IsZero() {
				p.labelled("    ", "("+key+")", v)
			}
		}
	}
	for name, v := range shown.Members() {
		p.labelled("    ", name, v)
	}
}

// howToSettle returns a command that decides nothing if it is pasted as it is.
func howToSettle(run string, r *scheduler.Request) string {
	switch {
	case r.Question == nil:
		return fmt.Sprintf("morphogen resolve %s %s --result JSON  # or --fail REASON, or --retry", run, r.EffectID)
	case r.Question.Output.Type == organism.Choice:
		return howToChoose(run, r.String(), r.Question.Output.Labels...)
	}
	return fmt.Sprintf("morphogen approve %s %s --value JSON  # or --edit", run, r.EffectID)
}

func howToChoose(run, gate string, labels ...string) string {
	words := make([]string, len(labels))
	for i, label := range labels {
		words[i] = view.ShellWord(label) // not every shell takes # for a comment
	}
	return fmt.Sprintf("morphogen approve %s %s --choice LABEL  # %s", run, gate, strings.Join(words, " or "))
}
