package chat

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/view"
)

// brief returns the start of a text, on one line.
func brief(text string, runes int) string {
	text = clip(text, 8*runes)
	return clip(view.Squeezed(text), runes)
}

// clip returns valid text of at most so many characters.
func clip(text string, runes int) string {
	seen, end := 0, 0
	for i := range text {
		if seen++; seen == runes {
			end = i
		} else if seen > runes {
			return valid(text[:end]) + "…"
		}
	}
	return valid(text)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func quoted(text string) string { return fmt.Sprintf("%q", brief(text, 60)) }

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return valid(err.Error())
}

// bothEnds leaves out the middle of a text of over about so many bytes.
func bothEnds(text string, size int) string {
	if half := size / 2; len(text) > size {
		return strings.ToValidUTF8(text[:half]+"\n[…]\n"+text[len(text)-half:], "")
	}
	return text
}
