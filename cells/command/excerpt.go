package command

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
)

// kept is far more than is quoted, so that a secret is whole when it is blanked.
const kept = 64 << 10

// An Excerpt keeps both ends of an output of any length: a compiler's first
// error is at one, and a test runner's summary at the other.
type Excerpt struct {
	start, end []byte
	dropped    int
}

func (e *Excerpt) Write(p []byte) (int, error) {
	room := min(len(p), kept-len(e.start))
	e.start, e.end = append(e.start, p[:room]...), append(e.end, p[room:]...)
	if over := len(e.end) - kept; over > kept {
		e.end, e.dropped = append(e.end[:0], e.end[over:]...), e.dropped+over
	}
	return len(p), nil
}

// Text returns about limit bytes at most, and says what it left out.
func (e *Excerpt) Text(secrets *secret.Keeper, limit int) string {
	text := strings.TrimSpace(secrets.Blank(string(e.start) + string(e.end)))
	if half := limit / 2; len(text) > limit {
		text = fmt.Sprintf("%s\n[%d bytes are left out]\n%s", text[:half], e.dropped+len(text)-2*half, text[len(text)-half:])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
