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

func howToSettle(run string, r *scheduler.Request) string {
	switch {
	case r.Question == nil:
		return fmt.Sprintf("morphogen resolve %s %s --result JSON | --fail REASON | --retry", run, r.EffectID)
	case r.Question.Output.Type == organism.Choice:
		return fmt.Sprintf("morphogen approve %s %s --choice %s", run, r.EffectID, view.Flat(strings.Join(r.Question.Output.Labels, " | ")))
	}
	return fmt.Sprintf("morphogen approve %s %s --value JSON | --edit", run, r.EffectID)
}
