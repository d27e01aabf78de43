package hole

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/organism/value"
)

// This file fills holes where data must stay data: in URLs, headers and bodies.

// Origin returns a URL's scheme and host, unless a hole could change them.
func (t Template) Origin() (scheme, host string, fixed bool) {
	scheme, rest, hasScheme := strings.Cut(t.Prefix(), "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return scheme, rest[:end], end > 0
	}
	return scheme, rest, hasScheme && len(t.holes) == 0
}

// fillURL percent-encodes all data, and leaves credentials to the host. It is
// empty if data could choose the host, or would climb out of its place in the
// path: servers decode such steps before they follow them.
func (t Template) fillURL(scope Scope) string {
	_, _, safe := t.Origin()
	inPath := false
	filled := t.fillWith(func(h Hole, before string) string {
		if h.IsCredential() {
			return "{{" + h.Source + "}}"
		}
		inPath = inPath || !strings.ContainsAny(before, "?#")
		return h.fillEscaped(scope)
	})
	if !safe || inPath && hasDotStep(filled) || len(filled) >= maxText-4 {
		return ""
	}
	return filled
}

func (h Hole) fillEscaped(scope Scope) string {
	h.filters = slices.DeleteFunc(slices.Clone(h.filters), func(f filter) bool { return f.name == "url" })
	return escapeURL(h.Fill(scope))
}

func hasDotStep(address string) bool {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	address = strings.NewReplacer("%2F", "/", "%5C", "/", "%3B", ";").Replace(address)
	for step := range strings.SplitSeq(address, "/") {
		if name, _, _ := strings.Cut(step, ";"); name == "." || name == ".." {
			return true
		}
	}
	return false
}

// fillGlob is empty if data is anything but a plain name in the place of its hole.
func (t Template) fillGlob(scope Scope) string {
	plain := true
	filled := t.fillWith(func(h Hole, _ string) string {
		name := h.Fill(scope)
		plain = plain && !strings.ContainsAny(name, `*?[]{}\`)
		return name
	})
	if !plain || len(t.holes) > 0 && slices.Contains(strings.Split(filled, "/"), "..") {
		return ""
	}
	return filled
}

// fillHeader keeps data from ending the line, or from spelling a credential's hole.
func (t Template) fillHeader(scope Scope) string {
	return t.fillWith(func(h Hole, _ string) string {
		if h.IsCredential() {
			return "{{" + h.Source + "}}"
		}
		return strings.NewReplacer("{", "%7B", "}", "%7D").Replace(strings.Map(blankControl, h.Fill(scope)))
	})
}

func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// fillJSON fills text that spells JSON. Between quotes, data is escaped. Outside
// them it is a number or a boolean if it reads as one, and otherwise a string.
func (t Template) fillJSON(scope Scope) string {
	return t.fillWith(func(h Hole, before string) string {
		text := h.Fill(scope)
		quoted := value.Text(text).String()
		if strings.Count(strings.NewReplacer(`\\`, "", `\"`, "").Replace(before), `"`)%2 == 1 {
			return quoted[1 : len(quoted)-1]
		}
		if v, _ := value.Parse([]byte(text)); v.Kind() == value.KindNumber || v.Kind() == value.KindBool {
			return v.String()
		}
		return quoted
	})
}

// isLink reports whether text is an http or https URL.
func isLink(text string) bool {
	scheme, rest, _ := strings.Cut(text, "://")
	return rest != "" && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")) && !strings.ContainsFunc(rest, unicode.IsControl)
}

// isImage reports whether text is an https URL, or an http one on this machine.
func isImage(text string) bool {
	if !isLink(text) {
		return false
	}
	if text[len("http")] != ':' {
		return true
	}
	u, err := url.Parse(text)
	return err == nil && (u.Hostname() == "127.0.0.1" || u.Hostname() == "localhost")
}
