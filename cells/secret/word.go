package secret

import (
	"encoding/base64"
	"slices"
	"strings"
)

// This file is for secrets that are too short or ordinary to be blanked wherever they occur.

// shortestAlone is the length from which a secret, or a code of it, seldom stands as a word by chance.
const shortestAlone = 4

// withWord adds a secret that is blanked where it is a word of its own. Its hex is long enough to be blanked anywhere.
func (s spellings) withWord(secret string) spellings {
	if len(secret) < shortestAlone {
		return s.adding(spelling{isWord: true}, secret)
	}
	encoded := func(end string) string { return base64.StdEncoding.EncodeToString([]byte(secret + end)) } // as by printf, or by echo
	return s.adding(spelling{isWord: true}, secret, encoded(""), encoded("\n")).adding(spelling{}, inHex(secret)...)
}

// withValue adds a secret that is blanked where it is the word after a text, such as its variable's name.
func (s spellings) withValue(after, secret string) spellings {
	return s.adding(spelling{isWord: true, lead: len(after)}, after+secret)
}

func (s spellings) withoutWords() spellings {
	if !s.hasWords() {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), func(secret spelling) bool { return secret.isWord })
}

func (s spellings) hasWords() bool {
	return slices.ContainsFunc(s, func(secret spelling) bool { return secret.isWord })
}

func (s spelling) replaceWord(text, mark string) string {
	var out strings.Builder
	for done, from := 0, 0; ; from++ {
		i := strings.Index(text[from:], s.text)
		if i < 0 {
			return out.String() + text[done:]
		}
		from += i
		if end := from + len(s.text); !joins(text, from) && !joins(text, end) {
			out.WriteString(text[done:from+s.lead] + mark)
			done, from = end, end-1
		}
	}
}

// joins reports whether a place in a text is inside a word.
func joins(text string, at int) bool {
	return 0 < at && at < len(text) && inWord(text[at-1]) && inWord(text[at])
}

func inWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
