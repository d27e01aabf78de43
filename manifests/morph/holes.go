package morph

// A hole with no value comes out empty, which hides a slip. So the holes that can
// never have one are reported.

import (
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func holesIn(template string) []hole.Hole {
	if !strings.Contains(template, "{{") {
		return nil
	}
	return hole.Parse(template).Holes()
}

func (r *reader) checkHoles(n document.Node, template string) {
	for _, h := range holesIn(template) {
		if name, found := h.UnknownFilter(); found {
			r.note(Adjusted, faultAt(n, "unknown filter %s, so its hole is empty", quote(name)).withHint(`"morphogen morph guide" lists the filters`))
		}
		if len(h.Path) > 1 && h.Path[0] == "pulses" {
			r.checkPulseHole(n, h)
		}
	}
}

func (r *reader) checkPulseHole(n document.Node, h hole.Hole) {
	if absent := r.refer(n, reference{"pulse", h.Path[1]}); absent != nil {
		absent.message += ", so its hole is empty"
		r.note(Adjusted, absent)
	} else if len(h.Path) == 2 || !slices.Contains([]string{"count", "status", "error", "rows"}, h.Path[2]) {
		r.note(Adjusted, emptyHole(n, h).withHint("a pulse has a count, a status, an error and rows"))
	}
}

func emptyHole(n document.Node, h hole.Hole) *fault {
	return faultAt(n, "the hole %s is always empty here", quote(h.Source))
}

func asksForCredential(h hole.Hole) bool {
	return strings.HasPrefix(h.Source, "secret:") || strings.HasPrefix(h.Source, "env:")
}

// A request is what a pulse, a call and a lookup have in common.
type request struct {
	url     string
	headers Headers
	bodyKey string
	body    value.Value
	// roots are all that the paths of its URL and headers can start with, or nil if a row may bring any.
	roots []string
}

// checkRequest refuses a request that would be sent with an empty credential.
func (r *reader) checkRequest(n document.Node, q request) *fault {
	broken := r.checkSent(n.Get("url"), q.url, q.roots)
	for _, name := range slices.Sorted(maps.Keys(q.headers)) {
		if broken == nil {
			broken = r.checkSent(n.Get("headers").Get(name), q.headers[name], q.roots)
		}
	}
	if broken == nil && slices.ContainsFunc(holesIn(q.body.String()), asksForCredential) {
		return faultAt(n.Get(q.bodyKey), "a credential is filled in only in a URL or a header")
	}
	return broken
}

func (r *reader) checkSent(n document.Node, template string, roots []string) *fault {
	for _, h := range holesIn(template) {
		switch {
		case h.IsCredential() || strings.HasPrefix(h.Source, "var:"):
		case asksForCredential(h):
			return faultAt(n, "%s is no credential", quote(h.Source)).withHint("write {{secret:NAME}} or {{env:NAME}}, with no space or filter")
		case roots != nil && !h.Uses("default") && (len(h.Path) == 0 || !slices.Contains(roots, h.Path[0])):
			r.note(Adjusted, emptyHole(n, h).withHint("it can read "+strings.Join(roots, ", ")+", var:NAME, secret:NAME or env:NAME"))
		}
	}
	return nil
}
