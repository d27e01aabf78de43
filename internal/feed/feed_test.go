package feed

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const token = "tok/en+12 34"

var allowed = Permit{Trusted: true, Sends: func(Credential, string) bool { return true }}

// resolved is what the stub dialer pretends that names resolve to.
var resolved = map[string]string{
	"example.com": "203.0.113.1", "other.example.com": "203.0.113.2", "127.0.0.1": "127.0.0.1", "localhost": "127.0.0.1",
	"lan.example.com": "192.168.1.5", "loop.example.com": "127.0.0.1", "metadata.example.com": "169.254.169.254",
}

// newClient returns a client whose every connection, if it is allowed, leads to one loopback handler.
func newClient(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	c := New(Config{Project: t.TempDir(), Secrets: secret.NewKeeper(os.Environ()), Keys: Keys(t.TempDir())})
	t.Cleanup(func() { c.Close(); plain.Close(); secure.Close() })
	if err := c.config.Keys.Set("TOKEN", token); err != nil {
		t.Fatal(err)
	}
	c.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{InsecureSkipVerify: true} //nolint:forcetypeassert // it is ours
	c.dial = func(ctx context.Context, hostPort string, check func(netip.Addr) error) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(hostPort)
		if resolved[host] == "" {
			t.Errorf("%s was dialled", host)
			return nil, errors.New("no such host")
		}
		if err := check(netip.MustParseAddr(resolved[host])); err != nil {
			return nil, err
		}
		server := plain
		if port == "443" {
			server = secure
		}
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}
	return c
}

// site does as its path says.
func site(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.URL.Query().Get("n"))
	switch r.URL.Path {
	case "/to":
		http.Redirect(w, r, r.URL.Query().Get("url"), max(n, http.StatusFound))
	case "/hops":
		if n > 0 {
			http.Redirect(w, r, fmt.Sprint("/hops?n=", n-1), http.StatusFound)
		}
	case "/size":
		fmt.Fprint(w, "[", strings.Repeat(" ", n-2), "]")
	case "/status":
		w.WriteHeader(n)
	case "/say":
		fmt.Fprint(w, r.URL.Query().Get("text"))
	case "/has":
		fmt.Fprint(w, r.Header.Get("X-Key") == "Bearer "+token || r.URL.Query().Get("key") == token || r.Referer() != "")
	case "/sent":
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, " ", r.Header.Get("Content-Type"), " ", string(body))
	default:
		fmt.Fprint(w, value.Texts([]string{r.Header.Get("X-Key"), r.URL.RequestURI()}))
	}
}

func (r Reading) String() string {
	return strings.TrimSpace(fmt.Sprint(r.Status, " ", r.Body, r.Error))
}

func via(from, to string) string { return from + "/to?url=" + url.QueryEscape(to) }

func check(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) || strings.Contains(text, token) {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func TestPulseRules(t *testing.T) {
	t.Parallel()
	const remote, local = "https://example.com", "http://127.0.0.1:4000"
	c := newClient(t, site)
	for url, want := range map[string]string{
		remote + "/say?text=[1]":           "ok [1]",
		local + "/say?text=%EF%BB%BF[1]":   "ok [1]",
		"http://localhost/say?text={}":     "ok {}",
		"http://example.com/":              "error http:// is only for 127.0.0.1 and localhost",
		"https://me:pass@example.com/":     "error the URL holds credentials",
		"https://192.168.1.5/":             "error 192.168.1.5 is a private or metadata address",
		"https://169.254.169.254/":         "error 169.254.169.254 is a private or metadata address",
		"https://lan.example.com/":         "error lan.example.com resolves to 192.168.1.5, a private or local address",
		"https://loop.example.com/":        "error loop.example.com resolves to 127.0.0.1",
		"https://metadata.example.com/":    "error metadata.example.com resolves to 169.254.169.254",
		"https://{{secret:TOKEN}}/":        "error the URL is malformed",
		"https://example.com{{env:HOME}}/": "error the URL is malformed",

		remote + "/hops?n=3":                           "ok []",
		remote + "/hops?n=4":                           "error the server redirects more than 3 times",
		via(remote, "https://other.example.com/hops"):  "ok []",
		via(local, "http://localhost:1/hops"):          "ok []",
		via(remote, local):                             "error the server redirects to a local address",
		via(remote, "https://localhost"):               "error the server redirects to a local address",
		via(local, via(remote, local)):                 "error the server redirects to a local address",
		via(remote, "http://other.example.com"):        "error the server redirects, and http:// is only for",
		via(remote, "https://169.254.169.254"):         "error the server redirects, and 169.254.169.254 is a private",
		via(remote, "https://me:pass@example.com"):     "error the server redirects, and the URL holds credentials",
		via(remote, "https://lan.example.com"):         "resolves to 192.168.1.5",
		via(local, via(remote, "//loop.example.com/")): "resolves to 127.0.0.1",

		fmt.Sprint(remote, "/size?n=", 512<<10):             "ok []",
		fmt.Sprint(remote, "/size?n=", 512<<10+1):           "error the response is larger than 512 KB",
		fmt.Sprint(local, "/size?n=", 2<<20):                "ok []",
		fmt.Sprint(local, "/size?n=", 2<<20+1):              "error the response is larger than 2048 KB",
		via(local, fmt.Sprint(remote, "/size?n=", 600<<10)): "error the response is larger than 512 KB",

		remote + "/status?n=204":                              "ok []",
		remote + "/status?n=304":                              "ok []",
		remote + "/status?n=403":                              "error HTTP 403",
		remote + `/say?text={"a":1,"a":12345678901234567890}`: `ok {"a":12345678901234567890}`,
		remote + `/say?text=["cut%20\ud83d","caf%E9"]`:        "ok [\"cut \uFFFD\",\"caf\uFFFD\"]",

		remote + "/say?text=<html>": "error the response is not JSON",
		"engine://git/log":          "error this host has no engine://git/log",
	} {
		check(t, url, c.Read(t.Context(), allowed, Source{URL: url}), want)
	}
}

// The other tests replace the dialer, so this one shows that the real one asks before it connects.
func TestDiallerChecksTheAddressThatItConnectsTo(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(site))
	defer server.Close()
	refusal := errors.New("refused")
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	_, err := dialChecked(t.Context(), "localhost:"+port, func(ip netip.Addr) error {
		if !ip.IsLoopback() {
			t.Errorf("it asked about %v", ip)
		}
		return refusal
	})
	if !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	c := New(Config{})
	defer c.Close()
	check(t, "allowed", c.Read(t.Context(), allowed, Source{URL: server.URL + "/say?text=1"}), "ok 1")
}

func TestNothingIsReachedWithoutTrust(t *testing.T) {
	t.Parallel()
	c := newClient(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went out") })
	for _, url := range []string{"https://example.com", "http://127.0.0.1", "wss://example.com", "files://*.md"} {
		check(t, url, c.Read(t.Context(), Permit{}, Source{URL: url}), "blocked the repository is not trusted")
	}
	_, err := c.Call(t.Context(), Permit{}, Request{URL: "https://example.com"})
	check(t, "call", err, "not trusted")
	_, err = c.Lookup(t.Context(), Permit{}, "https://example.com", nil)
	check(t, "lookup", err, "not trusted")
	check(t, "write", c.Write(Permit{}, "*.md", "a.md", "status", "done"), "not trusted")
	check(t, "engine", c.With(&counter{}).Read(t.Context(), Permit{}, Source{URL: "engine://count"}), "ok 0")
}

func TestCredentials(t *testing.T) {
	const remote, providers = "https://example.com", "sk-ant-0123456789abcdef"
	for name, text := range map[string]string{
		"FROM_ENV": token, "ANTHROPIC_API_KEY": providers, "ALIAS": "Bearer " + providers, "OUR_MCP": "mcp-0123456789", "EMPTY": "", "LINEAR_API_KEY": token,
		"DOOR_KEY": "k7", "REGION": "eu",
	} {
		t.Setenv(name, text)
	}
	c := newClient(t, site)
	c.config.Secrets.Name("OUR_MCP")
	if err := errors.Join(c.config.Keys.Set("COPY", providers), c.config.Keys.Set("WORD", "swordfish"), c.config.Keys.Set("PIN", "4711")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ url, header, want string }{
		{remote + "/has", "Bearer {{secret:TOKEN}}", "ok true"},
		{remote + "/has", "Bearer {{ env:FROM_ENV }}", "ok true"},
		{remote + "/has", "Bearer {{env:LINEAR_API_KEY}}", "ok true"},
		{remote + "/has?key={{secret:TOKEN}}", "", "ok true"},
		{remote + "/echo?key={{secret:TOKEN}}", "{{secret:TOKEN}}", `ok ["[secret]","/echo?key=[secret]"]`},
		{remote + "/echo/{{secret:TOKEN}}", "{{secret:WORD}}", `ok ["[secret]","/echo/[secret]"]`},
		{remote + "/echo/47110?pin={{secret:PIN}}", "Pin {{env:DOOR_KEY}} {{env:REGION}}", `ok ["Pin [secret] eu","/echo/47110?pin=[secret]"]`},
		{remote + `/say?text={"pin":{{secret:PIN}},"n":14711}`, "", `ok {"n":14711,"pin":"[secret]"}`},
		{remote + "/status?n=500&key={{secret:TOKEN}}", "", "error HTTP 500"},

		{via(remote, "/has") + "&key={{secret:TOKEN}}", "", "ok false"},
		{via(remote, "/has"), "Bearer {{secret:TOKEN}}", "ok true"},
		{via(remote, "https://other.example.com/has"), "Bearer {{secret:TOKEN}}", "ok false"},
		{via(remote, via("https://other.example.com", remote+"/has")), "Bearer {{secret:TOKEN}}", "ok false"},
		{via("http://127.0.0.1:1", "http://127.0.0.1:2/has"), "Bearer {{secret:TOKEN}}", "ok false"},

		{remote, "{{secret:ABSENT}}", `error the secret ABSENT is not set; run "morphogen keys set ABSENT"`},
		{remote, "{{secret:../TOKEN}}", "is not set"},
		{remote, "{{env:EMPTY}}", "error the environment variable EMPTY is not set"},
		{remote, "{{env:ANTHROPIC_API_KEY}}", "error ANTHROPIC_API_KEY is refused"},
		{remote, "{{secret:OPENAI_API_KEY}}", "is refused"},
		{remote, "{{env:OUR_MCP}}", "is refused"},
		{remote, "{{env:ALIAS}}", "is refused"},
		{remote, "{{secret:COPY}}", "is refused"},
		{remote, "a\r\nCookie: b", "holds a character that HTTP forbids"},
	} {
		check(t, test.url+" "+test.header, c.Read(t.Context(), allowed, Source{URL: test.url, Headers: map[string]string{"x-key": test.header}}), test.want)
	}
	for _, name := range []string{"Host", "cookie", "ORIGIN", "Referer"} {
		check(t, name, c.Read(t.Context(), allowed, Source{URL: remote, Headers: map[string]string{name: "x"}}), "error a morph may not set the header")
	}
	for credential, want := range map[Credential]Availability{"secret:TOKEN": Set, "env:TOKEN": Missing, "secret:FROM_ENV": Missing, "env:ALIAS": Refused} {
		check(t, string(credential), c.Availability(credential), string(want))
	}

	onlyThere := Permit{Trusted: true, Sends: func(c Credential, host string) bool { return c == "secret:TOKEN" && host == "example.com" }}
	check(t, "approved", c.Read(t.Context(), onlyThere, Source{URL: remote + "/has?key={{secret:TOKEN}}"}), "ok true")
	check(t, "another host", c.Read(t.Context(), onlyThere, Source{URL: "https://other.example.com/?{{secret:TOKEN}}"}), "blocked sending TOKEN to other.example.com is not approved")
	check(t, "another secret", c.Read(t.Context(), onlyThere, Source{URL: remote + "/?{{secret:WORD}}"}), "blocked")
	check(t, "no approval", c.Read(t.Context(), Permit{Trusted: true}, Source{URL: remote + "/?{{secret:TOKEN}}"}), "blocked")
}

func TestCallsAndLookups(t *testing.T) {
	t.Parallel()
	const remote = "https://example.com"
	c := newClient(t, site)
	for _, test := range []struct {
		Request
		want string
	}{
		{Request{URL: remote + "/sent", Body: value.MustParse(`{"text": "{{secret:TOKEN}}"}`)}, `POST application/json {\"text\":\"{{secret:TOKEN}}\"}`},
		{Request{URL: remote + "/sent", Method: "put", Body: value.Text("hi")}, "PUT text/plain; charset=utf-8 hi"},
		{Request{URL: remote + "/sent", Body: value.Text("a=1"), Headers: map[string]string{"content-type": "a/b"}}, "POST a/b a=1"},
		{Request{URL: remote + "/echo", Headers: map[string]string{"X-Key": "{{secret:TOKEN}}"}}, `200 ["[secret]"`},
		{Request{URL: remote + "/size?n=600000", Method: "POST"}, "{200 } <nil>"},
		{Request{URL: remote + "/status?n=409", Method: "DELETE"}, "HTTP 409"},
		{Request{URL: via(remote, "/sent") + "&n=307", Body: value.Int(1)}, "POST application/json 1"},
		{Request{URL: via(remote, "/sent") + "&n=303", Body: value.Int(1)}, "GET"},
		{Request{URL: via(remote, "/sent"), Body: value.Int(1)}, "would turn the POST into a GET"},
		{Request{URL: via(remote, "https://other.example.com/sent") + "&n=307", Body: value.Int(1)}, "redirects the POST to another host"},
		{Request{URL: "https://lan.example.com", Method: "POST"}, "a private or local address"},
	} {
		got, err := c.Call(t.Context(), allowed, test.Request)
		check(t, test.URL, fmt.Sprint(got, err), test.want)
	}
	for url, want := range map[string]string{
		remote + "/say?text=plain":                        `200 "plain"`,
		remote + "/hops?n=1":                              "a lookup follows no redirect",
		"https://lan.example.com":                         "a private or local address",
		fmt.Sprint("http://localhost/size?n=", 256<<10):   "200 []",
		fmt.Sprint("http://localhost/size?n=", 256<<10+1): "larger than 256 KB",
	} {
		got, err := c.Lookup(t.Context(), allowed, url, nil)
		check(t, url, fmt.Sprint(got, err), want)
	}
}

func TestOnlyFilesThatAPulseReadsAreWritten(t *testing.T) {
	t.Parallel()
	c := New(Config{Project: t.TempDir()})
	for _, name := range []string{"a.md", "main.go"} {
		if err := os.WriteFile(filepath.Join(c.config.Project, name), []byte("status: todo\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check(t, "a.md", c.Write(allowed, "*.md", "a.md", "status", "done"), "<nil>")
	check(t, "read back", c.Read(t.Context(), allowed, Source{URL: "files://*.md"}), `"status":"done"`)
	for _, path := range []string{"main.go", "../a.md", "/a.md", ""} {
		check(t, path, c.Write(allowed, "*.md", path, "status", "done"), "no files:// pulse of this morph reads")
	}
}

func TestKeys(t *testing.T) {
	t.Parallel()
	keys := Keys(filepath.Join(t.TempDir(), "secrets"))
	for _, test := range [][3]string{
		{"B", " padded\r\n", "<nil>"},
		{"A_1", "x", "<nil>"},
		{"../A", "x", "letters, digits and _"},
		{"OPENAI_API_KEY", "x", "no morph is given"},
		{"C", "\n", "empty"},
		{"C", "two\nlines", "line break"},
		{"C", strings.Repeat("x", MaxKeySize+1), "larger than 16 KB"},
	} {
		check(t, test[0], keys.Set(test[0], test[1]), test[2])
	}
	check(t, "value", "<"+keys.value("B")+">", "<padded>")
	names, err := keys.Names()
	check(t, "names", fmt.Sprint(names, err), "[A_1 B] <nil>")
	if info, err := os.Stat(filepath.Join(string(keys), "B")); err != nil || filepath.Separator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	check(t, "remove", keys.Remove("B"), "<nil>")
	check(t, "remove again", keys.Remove("B"), `no secret is named "B"`)
}
