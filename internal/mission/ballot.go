package mission

import (
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/scheduler"
)

// quiet is how long the keyboard must rest before a gate takes any key.
const quiet = 600 * time.Millisecond

// A ballot is a person's way through one gate. No key that was meant for something
// else can answer it: keys count only after a pause, consent only once the last
// line has been shown, and every choice must be confirmed.
type ballot struct {
	request *scheduler.Request
	gate    *board.Gate
	scroll  scroll
	set     []string // the document, at the width that it was last set for
	width   int

	stirred time.Time
	armed   bool
	choice  *board.Choice // to be confirmed
	note    string
	cast    bool
}

func newBallot(r *scheduler.Request) *ballot {
	return &ballot{request: r, gate: board.GateOf(r), stirred: time.Now()}
}

func (b *ballot) disarm() { b.armed, b.stirred = false, time.Now() }

func (b *ballot) armIfQuiet() {
	if b.set == nil { // the pause counts from when there is something to see
		b.disarm()
	}
	b.armed = b.armed || time.Since(b.stirred) >= quiet
}

func (b *ballot) lines(palette terminal.Palette, width int) []string {
	if b.width != width {
		b.set, b.width = b.gate.Doc().Lines(palette, width), width
	}
	return b.set
}

// choose returns why a key's choice cannot be made yet, if so.
func (b *ballot) choose(key string) (refusal string) {
	for _, choice := range b.gate.Choices() {
		switch {
		case b.cast || key != string(choice.Key):
		case choice.Consents && !b.scroll.sawEnd:
			return "Read to the end first: space goes down a page."
		default:
			b.choice = &choice
		}
	}
	return ""
}

func (b *ballot) edit(key tea.KeyPressMsg) {
	switch name := key.String(); name {
	case "esc":
		b.choice = nil
	case "backspace":
		_, size := utf8.DecodeLastRuneInString(b.note)
		b.note = b.note[:len(b.note)-size]
	case "ctrl+w":
		b.note = b.note[:strings.LastIndexByte(strings.TrimRight(b.note, " "), ' ')+1]
	case "ctrl+u":
		b.note = ""
	case "up", "down", "pgup", "pgdown":
		b.scroll.move(name)
	default:
		b.note += key.Text
	}
}

// keys lists pairs of a key and its meaning.
func (b *ballot) keys() []string {
	if !b.armed {
		return []string{"…", "keys work once the keyboard has rested"}
	}
	keys := []string{"↑↓ space", "scroll"}
	for _, choice := range b.gate.Choices() {
		if choice.Key != 0 {
			keys = append(keys, string(choice.Key), strings.ToLower(view.Flat(choice.Title)))
		}
	}
	return append(keys, "o", "browser", "q", "later")
}
