package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// Marker stands in the place of a secret.
const Marker = "[secret]"

// spellings are the forms in which some secrets may turn up. They are sorted
// longest first, since one may hold another, and never change.
type spellings []spelling

type spelling struct {
	text   string
	inJSON string // as text stands in the canonical form of a value
	isWord bool   // keeps it to where it is a word of its own
	lead   int    // how many bytes of a word only announce the secret, as "NAME=" does
}

func (s spellings) with(secret string) spellings {
	htmlSafe, _ := json.Marshal(secret) // a string cannot fail
	return s.adding(spelling{}, slices.Concat(inBase64(secret), inHex(secret), []string{
		secret, inJSON(secret), strings.ReplaceAll(inJSON(secret), "/", `\/`), unquote(htmlSafe),
		url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"),
	})...)
}

func (s spellings) adding(like spelling, texts ...string) spellings {
	more := slices.Clone(s)
	for _, text := range texts {
		if like.text, like.inJSON = text, inJSON(text); !slices.Contains(more, like) {
			more = append(more, like)
		}
	}
	slices.SortStableFunc(more, func(a, b spelling) int { return cmp.Or(len(b.text)-len(a.text), cmp.Compare(a.text, b.text)) })
	return more
}

// inHex spells a secret in either case, with and without a space between its bytes.
func inHex(secret string) []string {
	return []string{fmt.Sprintf("%x", secret), fmt.Sprintf("%X", secret), fmt.Sprintf("% x", secret), fmt.Sprintf("% X", secret)}
}

// inBase64 spells a secret that is encoded alone, and one within a longer text, as
// in Basic authentication. There it may start at any of three places in a group, and
// the letters that it shares with its neighbours, four bits of it at most, are left out.
func inBase64(secret string) (texts []string) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		texts = append(texts, encoding.EncodeToString([]byte(secret)))
		for before := range 3 {
			letters := encoding.EncodeToString(append(make([]byte, before), secret...))
			texts = append(texts, letters[(8*before+5)/6:8*(before+len(secret))/6])
		}
	}
	return texts
}

func inJSON(text string) string    { return unquote(value.AppendText(nil, text)) }
func unquote(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }

func (s spellings) blank(text string) string {
	return s.replace(text, func(string) string { return Marker })
}

// replace puts in the place of each secret what mark makes of it.
func (s spellings) replace(text string, mark func(found string) string) string {
	for _, secret := range s {
		if secret.isWord {
			text = secret.replaceWord(text, mark(secret.text[secret.lead:]))
		} else if strings.Contains(text, secret.text) {
			text = strings.ReplaceAll(text, secret.text, mark(secret.text))
		}
	}
	if len(s) == 0 || !strings.Contains(text, "\n") {
		return text
	}
	// Encoders wrap their lines, and most keys are longer than one.
	joined := without(text, "\r", "\n")
	for _, secret := range s {
		if !secret.isWord && strings.Contains(joined, secret.text) {
			text = secret.wrapped().ReplaceAllStringFunc(text, mark)
		}
	}
	return text
}

func without(text, cr, lf string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, cr, ""), lf, "")
}

// wrapped matches the spelling with line breaks anywhere inside it.
func (s spelling) wrapped() *regexp.Regexp {
	var letters []string
	for _, letter := range s.text {
		letters = append(letters, regexp.QuoteMeta(string(letter)))
	}
	return regexp.MustCompile(strings.Join(letters, `[\r\n]*`))
}

func (s spellings) standIn(canonical string) bool {
	return slices.ContainsFunc(s, func(secret spelling) bool { return strings.Contains(canonical, secret.inJSON) })
}

// blankValue rebuilds only the parts of v that hold a secret.
func (s spellings) blankValue(v value.Value) value.Value {
	canonical := v.String()
	if len(s) == 0 || !s.standIn(canonical) && (!strings.Contains(canonical, `\n`) || !s.standIn(without(canonical, `\r`, `\n`))) {
		return v
	}
	switch v.Kind() {
	case value.KindText:
		return value.Text(s.blank(v.TextOrEmpty()))
	case value.KindList:
		return reshape.Parts(v, s.blankValue)
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			members = append(members, value.Member{Name: s.withoutWords().blank(name), Value: s.blankValue(member)})
		}
		return value.Object(members...)
	}
	if s.withoutWords().standIn(canonical) || v.Kind() == value.KindNumber && s.blank(canonical) == Marker {
		return value.Text(Marker)
	}
	return v
}

// undecided returns where the part of text begins that more text could make a
// secret.
func (s spellings) undecided(text string) int {
	joined, start := without(text, "\r", "\n"), len(text)
	for letters := len(joined) - s.undecidedInLine(joined); letters > 0; start-- {
		if c := text[start-1]; c != '\r' && c != '\n' {
			letters--
		}
	}
	return min(start, s.undecidedInLine(text)) // a secret may have line breaks of its own
}

func (s spellings) undecidedInLine(text string) int {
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
