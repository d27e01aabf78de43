package studio

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A guard admits only the browser of whoever started the studio, and only on
// behalf of the studio's own pages.
type guard struct {
	address string
	token   string   // in the printed URL
	tickets sync.Map // tokens that work once
	// Browsers share cookies among the ports of a host, so the name has the port.
	cookie, session string
}

func newGuard(address net.Addr) *guard {
	_, port, _ := net.SplitHostPort(address.String())
	return &guard{address: address.String(), token: rand.Text(), cookie: "morphogen-" + port, session: rand.Text()}
}

func (g *guard) newTicket() string {
	ticket := rand.Text()
	g.tickets.Store(ticket, true)
	return ticket
}

func (g *guard) url(page, token string) string {
	separator := "?"
	if strings.Contains(page, "?") {
		separator = "&"
	}
	return "http://" + g.address + page + separator + "token=" + token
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
		switch {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()): // any port, since ssh may forward one
			http.Error(w, "The studio answers only to a loopback host.", http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "The studio answers only to its own pages.", http.StatusForbidden)
		case r.Method == http.MethodGet && r.URL.Query().Has("token") && (g.redeem(r.URL.Query().Get("token")) || g.isAdmitted(r)):
			g.admit(w, r)
		case !g.isAdmitted(r):
			http.Error(w, `Open the address that "morphogen serve" printed. Its token is new at each start.`, http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isForeign lets another site link to a page, and no more. To a browser, another
// port of this host is the same site, and so gets the cookie sent.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	isVisit := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return site != "" && site != "same-origin" && site != "none" && !isVisit
}

func (g *guard) redeem(token string) bool {
	_, isTicket := g.tickets.LoadAndDelete(token)
	return isTicket || same(token, g.token)
}

func (g *guard) isAdmitted(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookie)
	return err == nil && same(cookie.Value, g.session)
}

// admit trades the token for the cookie, and takes it out of the address bar.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: g.cookie, Value: g.session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	query := r.URL.Query()
	query.Del("token")
	page := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode()}
	http.Redirect(w, r, page.String(), http.StatusSeeOther)
}
