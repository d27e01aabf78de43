package secret

import "strings"

// A Stream blanks a text that comes in parts. It holds back what may be the start of a secret.
type Stream struct {
	secrets func() spellings
	emit    func(string)
	held    string
}

// Stream returns one that blanks as [Keeper.Blank] does.
func (k *Keeper) Stream(emit func(string)) *Stream {
	k = k.orNew()
	return &Stream{emit: emit, secrets: func() spellings {
		inMessages, _ := k.known()
		return inMessages
	}}
}

// Add takes the next part.
func (s *Stream) Add(text string) {
	secrets := s.secrets()
	s.held += text
	size := secrets.undecided(s.held)
	if secrets.hasWords() { // which are known only in a whole line
		for size > 0 && !strings.ContainsRune("\r\n", rune(s.held[size-1])) {
			size = secrets.undecided(s.held[:strings.LastIndexAny(s.held[:size], "\r\n")+1])
		}
	}
	s.release(secrets, size)
}

// Flush says that the text has ended.
func (s *Stream) Flush() { s.release(s.secrets(), len(s.held)) }

func (s *Stream) release(secrets spellings, size int) {
	if size > 0 {
		s.emit(secrets.blank(s.held[:size]))
		s.held = s.held[size:]
	}
}
