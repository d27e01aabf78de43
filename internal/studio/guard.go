package studio

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	basePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
	policy = basePolicy + "img-src 'self' data:; frame-src 'self'"
	// Morphs show images from the hosts in their reach.
	appPolicy     = basePolicy + "img-src 'self' data: https: http://127.0.0.1:* http://localhost:*; frame-src 'self'"
	sessionCookie = "morphogen-session"
)

// A guard admits only the browser of whoever started the studio, and only on
// behalf of the studio's own pages.
//
// A browser sends a host's cookies to all of its ports, whoever listens there. So
// the pages are at a host name that no other server can know, and the address
// that is printed only leads to it.
type guard struct {
	address     string
	host        string // under localhost, which browsers resolve by themselves
	token       string // in the printed URL
	session     string
	invitations invitations
	// mark is on each answer to an admitted browser, by which a page knows its own server.
	mark       string
	last, next handover
}

func newGuard(address net.Addr) *guard {
	host := strings.ToLower(rand.Text()[:12]) + ".morphogen.localhost"
	return &guard{address: address.String(), host: host, token: rand.Text(), session: rand.Text(), mark: rand.Text(), next: newHandover(address)}
}

// home returns the studio's own host, at the port of an address. That may be any, since ssh may forward one.
func (g *guard) home(address string) string {
	if port := (&url.URL{Host: address}).Port(); port != "" {
		return net.JoinHostPort(g.host, port)
	}
	return g.host
}

func tokenURL(address, page, token string) string {
	separator := "?"
	if strings.Contains(page, "?") {
		separator = "&"
	}
	return "http://" + address + page + separator + "token=" + token
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		host, token := (&url.URL{Host: r.Host}).Hostname(), r.URL.Query().Get("token")
		isHome, bringsToken := same(host, g.host), r.Method == http.MethodGet && token != ""
		switch {
		case !isHome && !isLoopback(host):
			header.Set("Studio-Follows", g.last.Sign)
			http.Error(w, `The studio does not answer to this host. Open the address that "morphogen serve" printed.`, http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "The studio answers only to its own pages.", http.StatusForbidden)
		case !isHome && bringsToken && g.accepts(token):
			http.Redirect(w, r, "http://"+g.home(r.Host)+r.URL.RequestURI(), http.StatusSeeOther)
		case isHome && bringsToken && (g.invitations.redeem(token) || g.accepts(token) || g.isAdmitted(r)):
			g.admit(w, r)
		case isHome && g.isAdmitted(r):
			header.Set("Studio-Mark", g.mark)
			next.ServeHTTP(w, r)
		default:
			http.Error(w, `Open the address that "morphogen serve" printed. Its token is new at each start.`, http.StatusUnauthorized)
		}
	})
}

// accepts takes a token that is not empty.
func (g *guard) accepts(token string) bool { return same(token, g.token) || same(token, g.last.Pass) }

// isForeign lets another site link to a page, and no more.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	isVisit := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return site != "" && site != "same-origin" && site != "none" && !isVisit
}

func (g *guard) isAdmitted(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(sessionCookie), func(c *http.Cookie) bool { return same(c.Value, g.session) })
}

// admit trades the token for the cookie, and takes it out of the address bar.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: g.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	query := r.URL.Query()
	query.Del("token")
	page := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode()}
	http.Redirect(w, r, page.String(), http.StatusSeeOther)
}
