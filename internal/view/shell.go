package view

import (
	"path/filepath"
	"strings"
	"unicode"
)

// ShellWord writes a text so that a command in a hint can be pasted.
func ShellWord(text string) string {
	isPlain := func(c rune) bool {
		return unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("-_./:", c) || c == filepath.Separator
	}
	if strings.TrimFunc(text, isPlain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(Flat(text), "'", `'\''`) + "'"
}
