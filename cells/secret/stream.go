package secret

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
	for secrets.hasWords() && size > 0 && inWord(s.held[size-1]) { // the word may go on
		for size > 0 && inWord(s.held[size-1]) {
			size--
		}
		size = secrets.undecided(s.held[:size])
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
