package secret

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// excerptSize is how many bytes of a program's or a server's words a failure quotes.
const excerptSize = 800

// Head returns the start of some output, fit for a message. It blanks before it
// cuts, since half a secret would not be recognised.
func (k *Keeper) Head(output []byte) string {
	return value.Clip(strings.ToValidUTF8(strings.TrimSpace(k.Blank(string(output))), "\uFFFD"), excerptSize)
}

// Tail is like [Keeper.Head], but returns the end.
func (k *Keeper) Tail(output []byte) string {
	text := strings.TrimSpace(k.Blank(string(output)))
	if len(text) > excerptSize {
		text = "…" + text[len(text)-excerptSize:]
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
