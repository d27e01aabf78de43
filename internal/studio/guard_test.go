package studio

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	guard := newGuard(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7777})
	home := guard.host + ":7777"
	handler := guard.protect(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "private") }))
	ask := func(request string, headers ...string) *httptest.ResponseRecorder {
		method, target, _ := strings.Cut(request, " ")
		r := httptest.NewRequestWithContext(t.Context(), method, "http://"+home+target, nil)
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

	const printed = "Host: 127.0.0.1:7777"
	for _, forwarded := range []string{"127.0.0.1:9000", "localhost:9000", "[::1]:9000"} {
		led := ask("GET /gates?token="+guard.token, "Host: "+forwarded).Header()
		if led.Get("Location") != "http://"+guard.host+":9000/gates?token="+guard.token || led.Get("Set-Cookie") != "" {
			t.Errorf("at %s the token gets %v", forwarded, led)
		}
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
	ticket := guard.invitations.add("")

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
		{"GET /runs", []string{"Cookie: morphogen-session=" + guard.token}, 401},
		{"GET /?token=" + ticket, nil, 303},
		{"GET /?token=" + ticket, nil, 401},
		{"GET /?token=" + guard.token, nil, 303},
		{"GET /?token=" + guard.token, []string{"Host: other.example:7777"}, 403},

		{"GET /runs", []string{cookie}, 200},
		{"GET /runs", []string{cookie, "Host: " + guard.host + ":9000"}, 200},
		{"GET /runs", []string{cookie, printed}, 401},
		{"GET /?token=wrong", []string{printed}, 401},
		{"GET /runs", []string{cookie, "Host: other.morphogen.localhost:7777"}, 403},
		{"GET /runs", []string{cookie, "Host: 127.0.0.1.other.example:7777"}, 403},
		{"GET /runs", []string{cookie, "Origin: https://other.example"}, 403},
		{"GET /runs", []string{cookie, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"}, 200},
		{"GET /runs", []string{cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: script"}, 403},
		{"POST /gates", []string{cookie, "Origin: http://" + home, "Sec-Fetch-Site: same-origin"}, 200},
		{"POST /gates", []string{cookie, "Origin: http://" + guard.host + ":8080"}, 403},
		{"POST /gates", []string{cookie, "Origin: null"}, 403},
		{"POST /gates", []string{cookie, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: document"}, 403},
	} {
		w := ask(c.request, c.headers...)
		if w.Code != c.want || (w.Body.String() == "private") != (c.want == 200) {
			t.Errorf("%s %q: %d %q, want %d", c.request, c.headers, w.Code, w.Body, c.want)
		}
		if w.Code >= 400 && strings.Contains(w.Body.String()+w.Header().Get("Location"), guard.host) {
			t.Errorf("%s %q: the refusal gives the host's name away", c.request, c.headers)
		}
		if got := w.Header().Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") || strings.Contains(got, "unsafe") {
			t.Errorf("%s: the policy is %q", c.request, got)
		}
	}
}

func TestAHandoverReachesOnlyTheNextStartAtItsPort(t *testing.T) {
	file := filepath.Join(t.TempDir(), "studios", "project")
	start := func() *Server {
		s := &Server{handoverFile: file}
		if err := s.Listen(t.Context(), "127.0.0.1:0"); err != nil {
			t.Fatal(err)
		}
		return s
	}
	stop := func(s *Server) handover {
		for _, listener := range s.listeners {
			listener.Close()
		}
		return s.guard.next
	}
	first := stop(start())
	second := start()
	if stop(second); second.guard.last != first || !second.guard.accepts(first.Pass) {
		t.Errorf("the second start has %v of %v", second.guard.last, first)
	}
	third := start()
	defer stop(third)
	beside := start()
	if stop(beside); third.guard.accepts(first.Pass) || beside.guard.last != (handover{}) {
		t.Error("a handover was honoured twice, or at another port")
	}
}

func TestListenSharesItsPortWithNobody(t *testing.T) {
	other, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0")
	if err != nil {
		t.Skip("no IPv6:", err)
	}
	defer other.Close()
	_, port, _ := net.SplitHostPort(other.Addr().String())
	if err := new(Server).Listen(t.Context(), "127.0.0.1:"+port); err == nil {
		t.Error("the studio took a port at which a browser would find another server")
	}
}
