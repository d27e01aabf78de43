package address_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells/address"
)

func TestCheck(t *testing.T) {
	for want, urls := range map[string][]string{
		"<nil>": {
			"https://api.example.com/x?y=1", "wss://ci.example.com", "https://203.0.113.9", "https://[2001:db8::1]",
			"http://127.0.0.1:4000/", "http://LocalHost.:1", "ws://127.0.0.1:1", "http://[::1]:1", "https://localhost",
		},
		"only for 127.0.0.1 and localhost": {"http://example.com", "ws://example.com", "http://127.0.0.1.example.com", "http://203.0.113.9"},
		"private or metadata": {
			"https://10.0.0.1", "https://172.16.0.1", "https://192.168.1.1", "https://169.254.169.254/latest", "http://169.254.169.254",
			"https://100.100.100.200", "https://0.0.0.0", "https://127.0.0.2", "https://[fd00:ec2::254]", "https://[fe80::1%25eth0]",
			"https://[::ffff:10.0.0.1]", "https://[::ffff:127.0.0.1]", "https://[64:ff9b::a00:1]", "https://[2002:a00:1::]", "https://[::]",
			"https://metadata.google.internal", "https://printer.local", "https://x.localhost", "https://168.63.129.16",
		},
		"plainly written":   {"https://2130706433", "https://0x7f.1", "https://127.1", "https://0177.0.0.1", "https://0x7f000001"},
		"holds credentials": {"https://me:hunter2@example.com", "http://hunter2@127.0.0.1", "http://127.0.0.1:80@example.com"},
		"does not start":    {"", "example.com", "file:///etc/passwd", "ftp://example.com", "https://", "https:hunter2"},
		"malformed":         {"https://example.com:hunter2", "https://exa mple.com"},
	} {
		for _, url := range urls {
			if _, err := address.Check(url); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("%s: got %v, want %s", url, err, want)
			}
		}
	}
}

func TestCheckDialled(t *testing.T) {
	for _, c := range []struct {
		host, ip string
		allowed  bool
	}{
		{"example.com", "203.0.113.9", true},
		{"example.com", "64:ff9b::cb00:7109", true},
		{"example.com", "127.0.0.1", false},
		{"example.com", "::1", false},
		{"example.com", "::ffff:192.168.0.1", false},
		{"example.com", "169.254.169.254", false},
		{"example.com", "224.0.0.1", false},
		{"localhost", "127.0.0.1", true},
		{"localhost", "::1", true},
		{"localhost", "10.0.0.1", false},
		{"localhost", "203.0.113.9", false},
	} {
		if err := address.CheckDialled(c.host, netip.MustParseAddr(c.ip)); (err == nil) != c.allowed {
			t.Errorf("%s at %s: got %v", c.host, c.ip, err)
		}
	}
}
