package document

import "unicode/utf8"

// A position counts lines, and characters within a line, from 1. The zero
// position is unknown.
type position struct{ line, column int }

func (p position) problem(file, message string) Problem {
	return Problem{File: file, Line: p.line, Column: p.column, Message: printable(message)}
}

// after returns the position that follows text, if text starts at p.
func (p position) after(text []byte) position {
	for _, b := range text {
		switch {
		case b == '\n':
			p = position{p.line + 1, 1}
		case utf8.RuneStart(b):
			p.column++
		}
	}
	return p
}

// positionAt returns the position of a byte offset in a whole file.
func positionAt(text []byte, offset int) position { return position{1, 1}.after(text[:offset]) }
