package feed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/morphogen-go/morphogen/cells/address"
)

const (
	timeLimit    = 8 * time.Second // for a whole request, or a socket's handshake
	maxRedirects = 3
)

// A dialFunc connects to no address that check refuses.
type dialFunc func(ctx context.Context, hostPort string, check func(netip.Addr) error) (net.Conn, error)

// dialChecked checks each address as the socket is about to connect to it, so
// that no second answer of a resolver can differ from the one that was checked.
func dialChecked(ctx context.Context, hostPort string, check func(netip.Addr) error) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, dialled string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(dialled)
		if err != nil {
			return err
		}
		return check(to.Addr())
	}}
	return dialer.DialContext(ctx, "tcp", hostPort)
}

// newHTTPClient uses no proxy, behind which we could not see the address.
func (c *Client) newHTTPClient() *http.Client {
	return &http.Client{CheckRedirect: checkRedirect, Transport: &http.Transport{
		ForceAttemptHTTP2:      true,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: 256 << 10,
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			host := address.Hostname(hostPort)
			ctx, cancel := context.WithTimeout(ctx, timeLimit) // package http lets a dial outlive its request
			defer cancel()
			return c.dial(ctx, hostPort, func(ip netip.Addr) error {
				if c.isIntranet(host) {
					return nil
				}
				return address.CheckDialled(host, ip)
			})
		},
		TLSHandshakeTimeout: timeLimit,
	}}
}

func (c *Client) isIntranet(host string) bool {
	return slices.ContainsFunc(c.config.Intranet, func(known string) bool { return strings.EqualFold(known, host) })
}

// staysHome is the key, in a request's context, of the error for any redirect to
// another origin. staysPut is that for any redirect at all.
type (
	staysHome struct{}
	staysPut  struct{}
)

// checkRedirect also takes from the next request what must not follow it.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first, last := earlier[0], earlier[len(earlier)-1]
	abroad := !sameOrigin(next.URL, first.URL) || slices.ContainsFunc(earlier, func(r *http.Request) bool { return !sameOrigin(r.URL, first.URL) })
	if err, ok := next.Context().Value(staysPut{}).(error); ok {
		return err
	}
	if err, ok := next.Context().Value(staysHome{}).(error); ok && abroad {
		return err
	}
	if _, err := address.Check(next.URL.String()); err != nil && (abroad || next.URL.User != nil) {
		return fmt.Errorf("the server redirects, and %w", err)
	}
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("the server redirects more than %d times", maxRedirects)
	case address.IsLocal(next.URL.Hostname()) && !address.IsLocal(last.URL.Hostname()):
		return errors.New("the server redirects to a local address")
	case next.Method != last.Method && next.Response.StatusCode != http.StatusSeeOther:
		return fmt.Errorf("the server's redirect would turn the %s into a GET; correct the url", last.Method)
	case abroad && next.Method != http.MethodGet: // the user approved, or confirmed, where it goes
		return fmt.Errorf("the server redirects the %s to another host", next.Method)
	}
	next.Header.Del("Referer") // which would quote a secret in the URL
	if abroad {
		for name := range next.Header {
			if !slices.Contains([]string{"Accept", "Content-Type", "User-Agent"}, name) {
				next.Header.Del(name)
			}
		}
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// plain leaves out of an error the URL, which may hold a secret, and our own
// port, which would make each failure differ from the last.
func plain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if failed, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot find the host %s", failed.Name)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		err = failed.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the server took more than %.0f seconds", timeLimit.Seconds())
	}
	return err
}
