package forge

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
)

// The bytes of a text that reach a model.
const (
	maxPatch    = 48 << 10
	maxEvidence = 12 << 10
	maxPassed   = 1 << 10 // of a check that passed
)

// kept is far more than is quoted, so that a secret is whole when it is blanked.
const kept = 64 << 10

// An excerpt keeps both ends of an output of any length: a compiler's first
// error is at one, and a test runner's summary at the other.
type excerpt struct {
	start, end []byte
	dropped    int
}

func (e *excerpt) Write(p []byte) (int, error) {
	room := min(len(p), kept-len(e.start))
	e.start, e.end = append(e.start, p[:room]...), append(e.end, p[room:]...)
	if over := len(e.end) - kept; over > kept {
		e.end, e.dropped = append(e.end[:0], e.end[over:]...), e.dropped+over
	}
	return len(p), nil
}

// text returns about limit bytes at most, and says what it left out.
func (e *excerpt) text(secrets *secret.Keeper, limit int) string {
	text := strings.TrimSpace(secrets.Blank(string(e.start) + string(e.end)))
	if half := limit / 2; len(text) > limit {
		text = fmt.Sprintf("%s\n[%d bytes are left out]\n%s", text[:half], e.dropped+len(text)-2*half, text[len(text)-half:])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
