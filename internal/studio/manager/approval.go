package manager

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// approvalCard shows what a held morph asks for: all of it the first time, and after that what has changed.
func approvalCard(m *morphs.Morph) g.Node {
	a := m.Approval
	title, explanation := "This morph needs your approval", "What is listed here waits for it. The rest of the morph works without."
	if a.Consent == morphs.Changed {
		title, explanation = "This morph has changed since you approved it", "It is held until you approve the changes. Its panel goes on working."
	}
	return h.Section(h.ID("mg-approval"), h.Class("card mg-approval"),
		h.Header(ui.Icon("shield"), h.Div(h.H2(g.Text(title)), h.P(h.Class("small"), g.Text(explanation)))),
		h.Div(h.Class("card-body"),
			g.Map(a.Changes, func(c morphs.Change) g.Node { return change(c, a.Consent == morphs.Changed) }),
			g.If(a.Consent == morphs.Changed, allGrants(a.Grants)),
			form("approve", morphURL(m.ID)+"/approve", morphURL(m.ID), h.Div(h.Class("row"),
				// A new button for each fingerprint: a press that began on the old one is lost, not carried over.
				ui.Button(ui.Accent, "shield-check", "Approve", h.ID("mg-approve-"+a.Fingerprint), h.Name("fingerprint"), h.Value(a.Fingerprint)),
				h.Span(h.Class("muted small"), g.Text("Your approval is kept on this machine, and any change asks again."))))))
}

func allGrants(grants []morph.Grant) g.Node {
	return h.Details(h.Class("mg-more"), h.Summary(g.Text("All that it declares")),
		h.Div(h.Class("stack"), g.Map(grants, func(grant morph.Grant) g.Node { return change(morphs.Change{After: &grant}, false) })))
}

func change(c morphs.Change, isCompared bool) g.Node {
	grant := cmp.Or(c.After, c.Before)
	var mark, text g.Node
	switch {
	case !isCompared:
		text = lines("", strings.Split(grant.Text, "\n"))
	case c.Before == nil:
		mark, text = ui.Badge(ui.OK, "plus", "Added"), lines("+", strings.Split(grant.Text, "\n"))
	case c.After == nil:
		mark, text = ui.Badge(ui.Bad, "minus", "Removed"), lines("-", strings.Split(grant.Text, "\n"))
	default:
		mark, text = ui.Badge(ui.Warn, "pencil", "Changed"), difference(c.Before.Text, c.After.Text)
	}
	return h.Div(h.Class("mg-grant"),
		h.Div(h.Class("row"), h.H3(ui.Text(capitalised(grant.Kind))), h.Code(h.Class("muted"), ui.Text(grant.Name)), mark),
		h.Div(h.Class("mg-text mono"), text))
}

func lines(sign string, texts []string) g.Node {
	return g.Map(texts, func(text string) g.Node {
		switch sign {
		case "+":
			return h.Ins(ui.Text(text))
		case "-":
			return h.Del(ui.Text(text))
		case "@":
			return h.Hr()
		}
		return h.Div(ui.Text(text))
	})
}

// difference marks the lines that differ, with a few around them.
func difference(before, after string) g.Node {
	const heading = 4 // the names of both sides, and the first hunk's place
	unified := strings.Split(strings.TrimSuffix(string(diff.Diff("a", []byte(before+"\n"), "b", []byte(after+"\n"))), "\n"), "\n")
	return g.Map(slices.Delete(unified, 0, min(heading, len(unified))), func(line string) g.Node { return lines(line[:1], []string{line[1:]}) })
}
