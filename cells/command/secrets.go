package command

import (
	"os"
	"slices"
	"strings"
)

// secretWords mark the name of an environment variable that holds a secret.
var secretWords = []string{"KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIAL"}

// minSecretSize spares settings such as KEYTIMEOUT=1, whose value is all over
// any message.
const minSecretSize = 4

// secrets must not enter a receipt. They are sorted longest first, since one
// may hold another.
type secrets []string

func environmentSecrets() secrets {
	var found secrets
	for _, variable := range os.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		name, text = strings.ToUpper(name), strings.TrimSpace(text)
		inName := func(word string) bool { return strings.Contains(name, word) }
		if len(text) >= minSecretSize && slices.ContainsFunc(secretWords, inName) {
			found = append(found, text)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

func (s secrets) longest() int {
	if len(s) == 0 {
		return 0
	}
	return len(s[0])
}

// blank overwrites each secret with asterisks, and so keeps the text's length.
func (s secrets) blank(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, strings.Repeat("*", len(secret)))
	}
	return text
}
