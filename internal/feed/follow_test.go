package feed

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A pipeline is a listener in memory, so that a bubble's clock can run.
type pipeline struct {
	net.Listener
	conns chan net.Conn
	close sync.Once
}

func (p *pipeline) Accept() (net.Conn, error) {
	if conn, open := <-p.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *pipeline) Addr() net.Addr { return new(net.TCPAddr) }
func (p *pipeline) Close() error   { p.close.Do(func() { close(p.conns) }); return nil }

// A recording is a follower, and what it has reported.
type recording struct {
	*Follower
	client   *Client
	mu       sync.Mutex
	readings []string
}

func record(t *testing.T, s Source, engine Engine, handler http.HandlerFunc) *recording {
	listener, server := &pipeline{conns: make(chan net.Conn)}, &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	c := New(Config{Secrets: secret.NewKeeper(nil), Keys: Keys(t.TempDir())})
	if err := c.config.Keys.Set("TOKEN", token); err != nil {
		t.Fatal(err)
	}
	c.dial = func(context.Context, string, func(netip.Addr) error) (net.Conn, error) {
		ours, theirs := net.Pipe()
		listener.conns <- theirs
		return ours, nil
	}
	r := &recording{client: c}
	r.Follower = c.With(engine).Follow(t.Context(), allowed, s, func(reading Reading) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.readings = append(r.readings, reading.String())
	})
	t.Cleanup(func() { r.Stop(); c.Close(); server.Close() })
	return r
}

// after returns the readings that come in some time.
func (r *recording) after(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	readings := r.readings
	r.readings = nil
	return readings
}

func (r *recording) expect(t *testing.T, d time.Duration, want string) {
	t.Helper()
	if got := strings.Join(r.after(d), "; "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIntervals(t *testing.T) {
	for _, c := range []struct {
		url         string
		every, want time.Duration
	}{
		{"https://example.com", 1, 15},
		{"https://example.com", 0, 60},
		{"https://example.com", 9999, 3600},
		{"http://127.0.0.1:1", 1, 3},
		{"engine://desks", 1, 3},
		{"files://*.md", 20, 20},
	} {
		if got := (Source{URL: c.url, Every: c.every * time.Second}).Interval(); got != c.want*time.Second {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestUnchangedPollsReportNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var version, asked, sent atomic.Int64
		r := record(t, Source{URL: "http://localhost", Every: 10 * time.Second}, nil, func(w http.ResponseWriter, r *http.Request) {
			asked.Add(1)
			tag := fmt.Sprintf(`"%d"`, version.Load())
			switch w.Header().Set("ETag", tag); {
			case version.Load() < 0:
				w.WriteHeader(http.StatusBadGateway)
			case r.Header.Get("If-None-Match") == tag:
				w.WriteHeader(http.StatusNotModified)
			default:
				sent.Add(1)
				fmt.Fprint(w, version.Load()/2)
			}
		})
		r.expect(t, 35*time.Second, "ok 0")
		check(t, "requests and bodies", fmt.Sprint(asked.Load(), sent.Load()), "4 1")
		version.Store(1) // the same body, under another tag
		r.expect(t, 10*time.Second, "")
		version.Store(-1)
		r.expect(t, time.Hour, "error HTTP 502")
		version.Store(1)
		r.Refresh()
		r.expect(t, time.Second, "ok 0")
		check(t, "bodies", sent.Load(), "2")
		version.Store(2)
		r.expect(t, 10*time.Second, "ok 1")
	})
}

func TestFailuresBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := make(chan time.Time, 1)
		var count atomic.Int64
		record(t, Source{URL: "http://localhost", Every: time.Minute}, nil, func(w http.ResponseWriter, _ *http.Request) {
			if asked <- time.Now(); count.Add(1) <= 5 {
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
		last, exact := <-asked, 0
		for _, most := range []time.Duration{2, 4, 8, 10, 10, 1, 1} {
			now := <-asked
			if waited := now.Sub(last); waited > most*time.Minute || waited < most*time.Minute*4/5 {
				t.Errorf("it waited %v, and not about %d minutes", waited, most)
			} else if waited == most*time.Minute {
				exact++
			}
			last = now
		}
		check(t, "waits with no randomness", exact, "2")
	})
}

func TestSlowResponsesFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := record(t, Source{URL: "http://localhost"}, nil, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "[")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		})
		r.expect(t, 7900*time.Millisecond, "")
		r.expect(t, 200*time.Millisecond, "error the server took more than 8 seconds")

		start := time.Now()
		_, err := r.client.Lookup(t.Context(), allowed, "http://localhost", nil)
		check(t, "a lookup", fmt.Sprint(time.Since(start), " ", err), "8s the server took more than 8 seconds")
	})
}

type counter struct {
	n       atomic.Int64
	changed atomic.Pointer[func()]
}

func (c *counter) Read(context.Context, string) (value.Value, error) {
	return value.Int(c.n.Load()), nil
}

func (c *counter) Watch(_ string, changed func()) func() {
	c.changed.Store(&changed)
	return func() { c.changed.Store(nil) }
}

func TestTheEnginePushes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine := new(counter)
		r := record(t, Source{URL: "engine://count", Every: time.Hour}, engine, nil)
		r.expect(t, time.Second, "ok 0")
		for range 1000 {
			engine.n.Add(1)
			(*engine.changed.Load())()
			time.Sleep(time.Millisecond)
		}
		if got := r.after(time.Second); len(got) > 6 || got[len(got)-1] != "ok 1000" {
			t.Errorf("got %v", got)
		}
		if r.Stop(); engine.changed.Load() != nil {
			t.Error("it still watches")
		}
	})
}

// sockets hands over each connection, and answers its pings.
func sockets(conns chan<- *websocket.Conn) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		if header := r.Header.Get("Authorization"); header != "" {
			_, subscription, _ := conn.Read(r.Context())
			say(conn, fmt.Sprintf("%s %s %t", subscription, header, header == token))
		}
		conns <- conn
		_, _, _ = conn.Read(context.Background())
	}
}

func say(conn *websocket.Conn, messages ...string) {
	for _, message := range messages {
		_ = conn.Write(context.Background(), websocket.MessageText, []byte(message))
	}
}

func TestSocketReplaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conns := make(chan *websocket.Conn, 1)
		source := Source{URL: "ws://localhost", Subscribe: "main", Headers: map[string]string{"authorization": "{{secret:TOKEN}}"}}
		r := record(t, source, nil, sockets(conns))
		conn := <-conns
		r.expect(t, time.Second, `loading; ok "main [secret] true"`)
		say(conn, "[1]", "[2]"+strings.Repeat(" ", maxMessage-2), strings.Repeat("3", 3*maxMessage))
		r.expect(t, time.Hour, "ok [1]")
		say(conn, "[4]"+strings.Repeat(" ", maxMessage-3))
		r.expect(t, time.Second, "ok [4]")
		r.Stop()
		synctest.Wait()
		if conn.Write(t.Context(), websocket.MessageText, nil) == nil {
			t.Error("the socket is still open")
		}
	})
}

func TestSocketAppendsAndIsSlowedDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conns := make(chan *websocket.Conn, 1)
		r := record(t, Source{URL: "ws://localhost", Keep: 3}, nil, sockets(conns))
		conn, began := <-conns, time.Now()
		for i := range 1000 {
			say(conn, fmt.Sprint(i))
		}
		took := time.Since(began)
		if got := r.after(time.Second); took < 3*time.Second || len(got) > 20 || got[len(got)-1] != "ok [999,998,997]" {
			t.Errorf("got %v in %v", got, took)
		}
		_ = conn.CloseNow()
		r.expect(t, 2*time.Second, "error the connection dropped; ok [999,998,997]")
		say(<-conns, "a line")
		r.expect(t, time.Second, `ok ["a line",999,998]`)
	})
}

func TestSocketRetriesWithLongerWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := make(chan time.Time, 1)
		r := record(t, Source{URL: "ws://localhost"}, nil, func(w http.ResponseWriter, r *http.Request) {
			asked <- time.Now()
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		})
		last, before := <-asked, time.Duration(0)
		for range 8 {
			now := <-asked
			if now.Sub(last) <= before {
				t.Errorf("it waited %v after %v", now.Sub(last), before)
			}
			last, before = now, now.Sub(last)
		}
		r.expect(t, 0, "error the server redirects, and a socket's address is fixed")
	})
}

func TestSocketsKeepTheRules(t *testing.T) {
	t.Parallel()
	c := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			say(conn, "[1]")
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	})
	for url, want := range map[string]string{
		"wss://example.com": "ok [1]", "ws://127.0.0.1:1": "ok [1]", "ws://example.com": "error ws:// is only for 127.0.0.1",
		"wss://lan.example.com": "error lan.example.com resolves to 192.168.1.5",
	} {
		check(t, url, c.Read(t.Context(), allowed, Source{URL: url}), want)
	}
}
