package address

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Split cuts a URL, which may hold holes, into its scheme in lower case and its
// host with any port. Both are empty if it has no scheme.
func Split(text string) (scheme, host string) {
	scheme, rest, ok := strings.Cut(text, "://")
	if !ok {
		return "", ""
	}
	return strings.ToLower(scheme), rest[:strings.IndexAny(rest+"/", "/?#")]
}

// Hostname returns a host without its port, in lower case.
func Hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

// CheckHeader refuses the headers that say where a request is from, or for.
func CheckHeader(name string) error {
	if slices.Contains([]string{"host", "cookie", "origin", "referer"}, strings.ToLower(name)) {
		return fmt.Errorf("a morph may not set the header %q", name)
	}
	return nil
}
