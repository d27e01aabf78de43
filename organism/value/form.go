package value

// A Form is an object with blanks. What never changes in it is encoded once,
// however often it is filled in.
type Form struct {
	blanks []blank
	tail   string // the fixed members after the last blank
	size   int    // of all but the values of the blanks
	broken error
}

// Each piece of a blank has a comma before each of its members.
type blank struct {
	before string // the fixed members since the last blank
	key    string
}

// NewForm returns the form of an object with further members that are yet to be
// given. The names of those must be in canonical order, and not among its own.
func NewForm(fixed Value, blanks ...string) *Form {
	f := &Form{broken: fixed.broken(), size: len("{}")}
	rest := fixed.parts()
	takeBefore := func(name string, all bool) (text []byte) {
		for ; len(rest) > 0 && (all || CompareNames(rest[0].Name, name) < 0); rest = rest[1:] {
			text = append(append(AppendText(append(text, ','), rest[0].Name), ':'), rest[0].Value.text...)
		}
		return text
	}
	for _, name := range blanks {
		b := blank{string(takeBefore(name, false)), "," + Text(name).text + ":"}
		f.blanks, f.size = append(f.blanks, b), f.size+len(b.before)
	}
	f.tail = string(takeBefore("", true))
	f.size += len(f.tail)
	return f
}

// Fill returns the object with a value for each blank, in their order. One that
// is absent is left out.
func (f *Form) Fill(values ...Value) Value { return f.fill(nil, values) }

func (f *Form) fill(s *Scratch, values []Value) Value {
	size := f.size
	for i := range f.blanks {
		if values[i].IsZero() {
			continue
		}
		if err := values[i].broken(); err != nil {
			return unsound(err)
		}
		size += len(f.blanks[i].key) + len(values[i].text)
	}
	switch {
	case f.broken != nil:
		return unsound(f.broken)
	case size == len("{}"):
		return Value{text: "{}"}
	}
	text := s.room(size)
	for i := range f.blanks {
		b := &f.blanks[i]
		if b.before != "" {
			text = append(text, b.before...)
		}
		if !values[i].IsZero() {
			text = append(append(text, b.key...), values[i].text...)
		}
	}
	text = append(append(text, f.tail...), '}')
	text[0] = '{' // in place of the first comma
	return fromCanonical(asString(text))
}
