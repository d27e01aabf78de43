package studio

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	guard := newGuard(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7777})
	handler := guard.protect(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "private") }))
	ask := func(request string, headers ...string) *httptest.ResponseRecorder {
		method, target, _ := strings.Cut(request, " ")
		r := httptest.NewRequestWithContext(t.Context(), method, "http://127.0.0.1:7777"+target, nil)
		for _, header := range headers {
			name, text, _ := strings.Cut(header, ": ")
			if r.Header.Set(name, text); name == "Host" {
				r.Host = text
			}
		}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w
	}

	traded := ask("GET /gates?run=x&token=" + guard.token)
	given := traded.Header().Get("Set-Cookie")
	if traded.Header().Get("Location") != "/gates?run=x" || !strings.Contains(given, "HttpOnly") || strings.Contains(given, guard.token) {
		t.Fatalf("the token is traded for %v", traded.Header())
	}
	if to := ask("GET //other.example/?token=" + guard.token).Header().Get("Location"); to != "/other.example/" {
		t.Errorf("the trade leads to %s", to)
	}
	cookie, _, _ := strings.Cut("Cookie: "+given, ";")
	ticket := guard.newTicket()

	for _, c := range []struct {
		request string
		headers []string
		want    int
	}{
		{"GET /runs", nil, 401},
		{"GET /events", nil, 401},
		{"GET /assets/0/studio.css", nil, 401},
		{"GET /?token=", nil, 401},
		{"GET /?token=wrong", nil, 401},
		{"POST /gates?token=" + guard.token, nil, 401},
		{"GET /runs", []string{"Cookie: morphogen-7777=" + guard.token}, 401},
		{"GET /?token=" + ticket, nil, 303},
		{"GET /?token=" + ticket, nil, 401},
		{"GET /?token=" + guard.token, nil, 303},
		{"GET /?token=" + guard.token, []string{"Host: other.example:7777"}, 403},

		{"GET /runs", []string{cookie}, 200},
		{"GET /runs", []string{cookie, "Host: localhost:9000"}, 200},
		{"GET /runs", []string{cookie, "Host: [::1]:7777"}, 200},
		{"GET /runs", []string{cookie, "Host: 127.0.0.1.other.example:7777"}, 403},
		{"GET /runs", []string{cookie, "Origin: https://other.example"}, 403},
		{"GET /runs", []string{cookie, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}, 200},
		{"GET /runs", []string{cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: script"}, 403},
		{"POST /gates", []string{cookie, "Origin: http://127.0.0.1:7777", "Sec-Fetch-Site: same-origin"}, 200},
		{"POST /gates", []string{cookie, "Origin: http://127.0.0.1:8080"}, 403},
		{"POST /gates", []string{cookie, "Origin: null"}, 403},
		{"POST /gates", []string{cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: document"}, 403},
	} {
		w := ask(c.request, c.headers...)
		if w.Code != c.want || (w.Body.String() == "private") != (c.want == 200) {
			t.Errorf("%s %q: %d %q, want %d", c.request, c.headers, w.Code, w.Body, c.want)
		}
		if got := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
			t.Errorf("%s: the policy is %q", c.request, got)
		}
	}
}
