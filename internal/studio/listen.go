package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
)

// Listen takes a loopback address. The port 0 picks that of the last start, or else a free one.
func (s *Server) Listen(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return errors.New("write it as HOST:PORT, such as 127.0.0.1:7777")
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return fmt.Errorf("the studio runs commands, so it listens on loopback only; from another machine, use ssh -L %s:127.0.0.1:%[1]s", port)
	}
	last, ports := readHandover(s.handoverFile), []string{port}
	if port == "0" { // a port that is free at one address may be taken at another
		ports = append([]string{cmp.Or(last.Port, port)}, slices.Repeat(ports, 10)...)
	}
	for _, port := range ports {
		if s.listeners, err = listen(ctx, host, port); err != nil {
			continue
		}
		if s.guard = newGuard(s.listeners[0].Addr()); s.handoverFile != "" {
			s.guard.takeOver(s.handoverFile, last)
		}
		return nil
	}
	return err
}

// listen also takes the port at each address for which a name under localhost
// stands. A browser may try either, and would hand its cookie to whoever was there.
func listen(ctx context.Context, host, port string) ([]net.Listener, error) {
	at := func(host, port string) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	}
	first, err := at(host, port)
	if err != nil {
		return nil, err
	}
	listeners, taken := []net.Listener{first}, first.Addr().(*net.TCPAddr) //nolint:forcetypeassert // it is TCP
	for _, ip := range []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback} {
		if ip.Equal(taken.IP) {
			continue
		}
		if another, err := at(ip.String(), strconv.Itoa(taken.Port)); err == nil {
			listeners = append(listeners, another)
		} else if probe, absent := at(ip.String(), "0"); absent == nil { // or else the machine lacks that address
			for _, l := range append(listeners, probe) {
				_ = l.Close() // none has been used
			}
			return nil, err
		}
	}
	return listeners, nil
}
