package command

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// cappedOutput keeps a standard output that is no larger than a value may be.
type cappedOutput struct {
	data       []byte
	overflowed bool
	onOverflow func()
}

func (o *cappedOutput) Write(p []byte) (int, error) {
	if len(o.data)+len(p) > value.MaxSize {
		o.overflowed = true
		o.onOverflow()
		return 0, value.ErrTooLarge
	}
	o.data = append(o.data, p...)
	return len(p), nil
}

// tailSize is how many bytes of standard error a failure quotes.
const tailSize = 800

// errorTail keeps the end of a standard error.
type errorTail struct {
	secrets secrets
	kept    []byte
}

func newErrorTail() *errorTail { return &errorTail{secrets: environmentSecrets()} }

// Write keeps more than the tail, so that a secret is still recognised when
// the tail starts in the middle of it.
func (t *errorTail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize-t.secrets.longest()-1):]
	return len(p), nil
}

// suffix returns the tail as the end of a message, or "" if there is none.
func (t *errorTail) suffix() string {
	text := t.secrets.blank(string(t.kept))
	if len(text) > tailSize {
		text = "…" + text[len(text)-tailSize:]
	}
	if text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")); text == "" {
		return ""
	}
	return ": " + text
}
