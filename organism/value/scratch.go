package value

// Scratch is room for values that serve only to be copied into a larger one.
// They must not be used after [Scratch.Reset].
type Scratch struct {
	used  int
	bytes [memoSize]byte
}

// Object is [Object] in s.
func (s *Scratch) Object(members ...Member) Value { return object(s, members) }

// Fill is [Form.Fill] in s.
func (s *Scratch) Fill(f *Form, values ...Value) Value { return f.fill(s, values) }

// Reset takes back the room of all the values that were made in s.
func (s *Scratch) Reset() { s.used = 0 }

// room comes from the heap if there is no Scratch, or it is full.
func (s *Scratch) room(size int) []byte {
	if s == nil || size > len(s.bytes)-s.used {
		return make([]byte, 0, size)
	}
	s.used += size
	return s.bytes[s.used-size : s.used-size : s.used]
}
