package feed

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/secret"
)

// Credential is what stands in a hole: "secret:NAME" or "env:NAME".
type Credential string

// Availability is all that anyone is told of a credential's value.
type Availability string

// How a credential stands.
const (
	Set     Availability = "set"
	Missing Availability = "missing"
	Refused Availability = "refused" // it is one of our own
)

// Availability says whether a morph would get a credential.
func (c *Client) Availability(credential Credential) Availability {
	_, availability := c.config.resolve(credential)
	return availability
}

// ownPrefixes start the variables of the providers, coding agents and services that we talk to.
var ownPrefixes = [...]string{"ANTHROPIC_", "CLAUDE_CODE_", "CODEX_", "MORPHOGEN_", "OPENAI_", "OTEL_", "TEMPORAL_"}

// isOwnKey reports whether a name is always refused to morphs.
func isOwnKey(name string) bool {
	return slices.ContainsFunc(ownPrefixes[:], func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) })
}

func (c Config) resolve(credential Credential) (string, Availability) {
	kind, name, _ := strings.Cut(string(credential), ":")
	ours := c.Secrets.Named()
	_, named := ours[name]
	text := os.Getenv(name)
	if kind == "secret" {
		text = c.Keys.value(name)
	}
	text = strings.TrimSpace(text)
	switch {
	case isOwnKey(name) || named && kind == "env":
		return "", Refused
	case text == "":
		return "", Missing
	case holdsOwnKey(text, ours):
		return "", Refused
	}
	return text, Set
}

// holdsOwnKey finds one of our keys under another name.
func holdsOwnKey(text string, named map[string]string) bool {
	ours := secret.NewKeeper(slices.DeleteFunc(os.Environ(), func(pair string) bool { return !isOwnKey(pair) }))
	for _, key := range named {
		ours.Learn(key)
	}
	return ours.Blank(text) != text
}

var credentialHole = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\s*(secret|env)\s*:\s*([^{}\s]*)\s*\}\}`) })

// A filler fills the credentials of one request, and keeps the first error.
type filler struct {
	config Config
	permit Permit
	host   string
	sent   *secret.Keeper
	err    error
}

func (f *filler) fill(text string, escape func(string) string) string {
	return credentialHole().ReplaceAllStringFunc(text, func(hole string) string {
		credential := Credential(credentialHole().ReplaceAllString(hole, "$1:$2"))
		filled, err := f.value(credential)
		f.err = cmp.Or(f.err, err)
		f.note(credential, filled)
		f.note(credential, escape(filled))
		return escape(filled)
	})
}

// note has a credential blanked in what comes back.
func (f *filler) note(credential Credential, text string) {
	kind, name, _ := strings.Cut(string(credential), ":")
	if kind == "env" && len(secret.NewKeeper([]string{name + "=" + text}).Harmless()) > 0 { // as REGION=eu is
		f.sent.Learn(text)
	} else {
		f.sent.Insist(text)
	}
}

// fillURL keeps the slashes of a secret in the path, as that of a webhook has them.
func (f *filler) fillURL(text string) string {
	path, query, hasQuery := strings.Cut(text, "?")
	path = f.fill(path, func(s string) string { return strings.ReplaceAll(url.PathEscape(s), "%2F", "/") })
	if hasQuery {
		path += "?" + f.fill(query, url.QueryEscape)
	}
	return path
}

func (f *filler) value(credential Credential) (string, error) {
	text, availability := f.config.resolve(credential)
	kind, name, _ := strings.Cut(string(credential), ":")
	switch {
	case availability == Refused:
		return "", fmt.Errorf("%s is refused: Morphogen uses it itself", name)
	case f.permit.Sends == nil || !f.permit.Sends(credential, f.host):
		return "", Refusal(fmt.Sprintf("sending %s to %s is not approved", name, f.host))
	case availability == Missing && kind == "env":
		return "", fmt.Errorf("the environment variable %s is not set", name)
	case availability == Missing:
		return "", fmt.Errorf(`the secret %s is not set; run "morphogen keys set %[1]s"`, name)
	}
	return text, nil
}
