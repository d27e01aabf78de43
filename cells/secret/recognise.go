package secret

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

var (
	secretName  = regexp.MustCompile(`(?i)(^|[^a-z])((API)?KEY|TOKEN|SECRET|(PG)?PASSWORD|PASS(WD|PHRASE)?|CREDENTIALS?)($|[^a-z])`)
	settingName = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|NAME|TYPE)$|^GIT_CONFIG_KEY_`) // about a secret, but not one
	otelHeaders = regexp.MustCompile(`(?i)^OTEL_.*_HEADERS$`)
	providerKey = regexp.MustCompile(`(?i)_API_KEY$|^ANTHROPIC_AUTH_TOKEN$|^OPENAI_ADMIN_KEY$|` + otelHeaders.String())

	essentials = []string{"HOME", "LANG", "PATH", "PWD", "SHELL", "SYSTEMROOT", "TEMP", "TERM", "TMP", "TMPDIR", "USER", "USERPROFILE"}
)

// secretsIn returns the secrets that a variable holds, to judge by its looks.
func secretsIn(name, text string) (secrets []string) {
	if secretName.MatchString(name) && !settingName.MatchString(name) {
		secrets = append(secrets, text)
	}
	if otelHeaders.MatchString(name) {
		for header := range strings.SplitSeq(text, ",") {
			_, content, _ := strings.Cut(header, "=")
			secrets = append(secrets, spelledAndMeant(content)...)
		}
	}
	if match := urlPassword.FindStringSubmatch(text); match != nil {
		secrets = append(secrets, spelledAndMeant(match[1])...)
	}
	return secrets
}

// shortSecretsIn returns those that are too short to be blanked wherever they occur, by the
// text before each. A name must end in its telling word, which TOKEN_LIMIT does not.
func shortSecretsIn(name, text string) map[string]string {
	var found map[string]string
	if text = strings.TrimSpace(text); text != "" && len(text) < shortest && secretName.MatchString(name[strings.LastIndex(name, "_")+1:]) {
		found = assignments(name, text)
	} else if match := urlPassword.FindStringSubmatch(text); match != nil && len(match[1]) < shortest {
		found = map[string]string{strings.TrimSuffix(match[0], match[1]+"@"): match[1]}
	}
	return found
}

func assignments(name, text string) map[string]string {
	return map[string]string{name + "=": text, name + `="`: text, name + "='": text}
}

// Package url would not give the password as it was spelled.
var urlPassword = regexp.MustCompile(`://[^/:@\s]*:([^/\s]+)@`)

func spelledAndMeant(escaped string) []string {
	meant, _ := url.PathUnescape(escaped) // empty, and so no secret, if it is not escaped text
	return []string{escaped, meant}
}

// plainAddress matches a URL with no room for a token.
var plainAddress = regexp.MustCompile(`^https?://[^/@?#]+(/[\w.-]{0,15})*$`)

const shortest = 6

// isCommonplace reports whether a value is too ordinary to blank wherever it occurs.
func isCommonplace(text string) bool {
	return len(text) < shortest || plainAddress.MatchString(text) || isPath(text)
}

// isPath asks the file system, because a key in base64 may start with a slash.
func isPath(text string) bool {
	if !filepath.IsAbs(text) {
		return strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || strings.HasPrefix(text, "~/")
	}
	for path := text; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			return true
		}
	}
	return false
}

var wordOrNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\p{Lu}?\p{Ll}{1,15}|\p{Lu}{1,15}|[\d.]{1,11})$`)
})

// isEveryday reports whether a value is a word of its own in much honest output, as "1" and "main" are.
func isEveryday(text string) bool {
	mayBePIN := strings.Trim(text, "0123456789") == ""
	return len(text) < shortestAlone || len(text) < shortest && !mayBePIN && wordOrNumber().MatchString(text) || isPath(text)
}

// isDistinctive reports whether a value could not be in an answer by chance.
func isDistinctive(text string) bool {
	const enough = 8
	return len(text) >= enough && !wordOrNumber().MatchString(text)
}
