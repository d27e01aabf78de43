// Package redirect says which redirects a request may follow.
package redirect

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const most = 5

// Check is an [http.Client]'s CheckRedirect. It keeps a request within its origin,
// but for a step from http to https. Package http would take custom headers and
// the body to any host, and a key to a subdomain. No error quotes an address,
// which may hold a secret.
func Check(next *http.Request, earlier []*http.Request) error {
	switch last := earlier[len(earlier)-1]; {
	case !strings.EqualFold(next.URL.Host, last.URL.Host):
		return errors.New("the server redirects to another origin; if you trust that, give its address instead")
	case next.URL.Scheme != last.URL.Scheme && next.URL.Scheme != "https":
		return errors.New("the server redirects from https to http")
	case next.Method != last.Method && next.Response.StatusCode != http.StatusSeeOther:
		return fmt.Errorf("the server's redirect would turn the %s into a GET; correct the address", last.Method)
	case len(earlier) > most:
		return fmt.Errorf("the server redirects more than %d times", most)
	}
	return nil
}
