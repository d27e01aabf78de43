package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Marker stands in the place of a secret.
const Marker = "[secret]"

// spellings are the forms in which some secrets may turn up. They are sorted
// longest first, since one may hold another, and never change.
type spellings []spelling

type spelling struct {
	text   string
	inJSON string // as text stands in the canonical form of a value
}

func (s spellings) with(secret string) spellings {
	htmlSafe, _ := json.Marshal(secret) // a string cannot fail
	more := slices.Clone(s)
	for _, text := range []string{
		secret, inJSON(secret), strings.ReplaceAll(inJSON(secret), "/", `\/`), unquote(htmlSafe),
		url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"),
	} {
		more = append(more, spelling{text, inJSON(text)})
	}
	slices.SortFunc(more, func(a, b spelling) int { return cmp.Or(len(b.text)-len(a.text), cmp.Compare(a.text, b.text)) })
	return slices.Compact(more)
}

func inJSON(text string) string    { return unquote(value.AppendText(nil, text)) }
func unquote(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }

func (s spellings) blank(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret.text, Marker)
	}
	return text
}

// blankValue rebuilds only the parts of v that hold a secret.
func (s spellings) blankValue(v value.Value) value.Value {
	canonical := v.String()
	if !slices.ContainsFunc(s, func(secret spelling) bool { return strings.Contains(canonical, secret.inJSON) }) {
		return v
	}
	switch v.Kind() {
	case value.KindText:
		return value.Text(s.blank(v.TextOrEmpty()))
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			items = append(items, s.blankValue(item))
		}
		return value.List(items...)
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			members = append(members, value.Member{Name: s.blank(name), Value: s.blankValue(member)})
		}
		return value.Object(members...)
	}
	return value.Text(Marker)
}

// undecided returns where the part of text begins that more text could make a
// secret.
func (s spellings) undecided(text string) int {
	start := len(text)
	for _, secret := range s {
		for i := max(0, len(text)-len(secret.text)+1); i < start; i++ {
			if strings.HasPrefix(secret.text, text[i:]) {
				start = i
			}
		}
	}
	// A whole secret must not be cut in two because its end begins another.
	for _, secret := range s {
		from := max(0, start-len(secret.text)+1)
		if i := strings.Index(text[from:], secret.text); i >= 0 {
			start = min(start, from+i)
		}
	}
	return start
}
