// Package address says where a morph may send a request: over TLS to any
// public host, or to this machine where the URL names it, and nowhere else.
//
// [Check] judges a URL as it is written, and [CheckDialled] the address that its
// host turned out to have.
package address

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Check parses an http, https, ws or wss URL, and refuses one that breaks the
// rules. Its errors quote only the host, since the rest may hold a secret.
func Check(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	host := hostName(u.Hostname())
	ip, notIP := netip.ParseAddr(host)
	secure := u.Scheme == "https" || u.Scheme == "wss"
	switch {
	case !secure && u.Scheme != "http" && u.Scheme != "ws" || host == "":
		return nil, errors.New("the URL does not start with https:// and a host")
	case u.User != nil:
		return nil, errors.New("the URL holds credentials; send them in a header, with {{secret:NAME}}")
	case IsLocal(host):
		return u, nil
	case notIP == nil && !isPublic(ip), notIP != nil && isInternalName(host):
		return nil, fmt.Errorf("%s is a private or metadata address", host)
	case notIP != nil && endsInNumber(host):
		return nil, fmt.Errorf("%s is neither a host name nor a plainly written address", host)
	case !secure:
		return nil, fmt.Errorf("%s:// is only for 127.0.0.1 and localhost; use %[1]ss:// for %s", u.Scheme, host)
	}
	return u, nil
}

// IsLocal reports whether a URL's host name, without its port, names this machine.
func IsLocal(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, hostName(host))
}

// CheckDialled refuses an address that a host may not lead to.
func CheckDialled(host string, ip netip.Addr) error {
	switch {
	case IsLocal(host) && !ip.IsLoopback():
		return fmt.Errorf("%s resolves to %s, which is not this machine", host, ip)
	case !IsLocal(host) && !isPublic(ip):
		return fmt.Errorf("%s resolves to %s, a private or local address", host, ip)
	}
	return nil
}

func hostName(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

func isInternalName(host string) bool {
	return slices.Contains([]string{"localhost", "local", "internal"}, lastLabel(host))
}

// endsInNumber finds 2130706433 and 0x7f.1, which some resolvers take for addresses.
func endsInNumber(host string) bool {
	label := lastLabel(host)
	return strings.Trim(label, "0123456789") == "" || strings.HasPrefix(label, "0x")
}

func lastLabel(host string) string { return host[strings.LastIndex(host, ".")+1:] }

func isPublic(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if b := ip.As16(); ip.Is6() && [12]byte(b[:12]) == [12]byte{1: 0x64, 2: 0xff, 3: 0x9b} {
		ip = netip.AddrFrom4([4]byte(b[12:])) // NAT64, by which a network without IPv4 reaches it
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(ip) })
}

// reserved lists what package netip counts as global and public, and is not.
var reserved = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for _, text := range []string{
		"0.0.0.0/8",        // this network
		"100.64.0.0/10",    // carrier NAT, Tailscale, Alibaba's metadata
		"168.63.129.16/32", // Azure's host agent
		"192.0.0.0/24",     // protocol assignments, Oracle's metadata
		"198.18.0.0/15",    // benchmarks
		"240.0.0.0/4",      // unassigned
		"::/64",            // IPv4 in its obsolete spellings
		"64:ff9b:1::/48",   // a site's own NAT64
		"2001::/32",        // Teredo, and
		"2002::/16",        // 6to4, which wrap any IPv4 address
		"fec0::/10",        // site-local
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(text))
	}
	return prefixes
})
