package value

import "strings"

// The functions here read canonical text, so they check nothing.

// cutName splits text after the colon of the member that it starts with.
func cutName(text string) (name, rest string) {
	for i := 1; text[i] != '\\'; i++ {
		if text[i] == '"' {
			return text[1:i], text[i+2:]
		}
	}
	end := stringEnd(text, 0)
	return unquote(text[:end]), text[end+1:]
}

// valueEnd returns the offset of the comma or bracket that ends the first value.
func valueEnd(text string) int {
	if text[0] == '"' {
		return stringEnd(text, 0)
	}
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
}

// stringEnd returns the offset just past the string that opens at start.
func stringEnd(text string, start int) int {
	for i := start + 1; ; i++ {
		i += strings.IndexByte(text[i:], '"')
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

func nestsPast(text string, limit int) bool {
	// Counting is many times faster than scanning, and settles it for most values.
	if strings.Count(text, "[")+strings.Count(text, "{") <= limit {
		return false
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			if depth++; depth > limit {
				return true
			}
		case ']', '}':
			depth--
		}
	}
	return false
}
