package contract

import (
	"errors"
	"strings"
	"unicode"
)

// withoutThinking drops the block with which some open models begin a reply.
func withoutThinking(text string) (string, error) {
	thoughts, ok := strings.CutPrefix(strings.TrimLeftFunc(text, unicode.IsSpace), "<think>")
	if !ok {
		return text, nil
	}
	_, answer, closed := strings.Cut(thoughts, "</think>")
	if !closed {
		return "", errors.New("the reply opens a <think> block and never closes it")
	}
	return strings.TrimLeftFunc(answer, unicode.IsSpace), nil
}

// withoutFence drops a code fence that is around the whole text. It looks for no
// other: which of several blocks is meant would be a guess.
func withoutFence(text string) string {
	fence := text[:len(text)-len(strings.TrimLeft(text, "`"))]
	if len(fence) < len("```") {
		return text
	}
	inside, closed := strings.CutSuffix(text[len(fence):], fence)
	if !closed {
		return text
	}
	if language, code, ok := strings.Cut(inside, "\n"); ok && !strings.ContainsAny(language, `{["`) {
		inside = code
	}
	return strings.TrimSpace(inside)
}
