package harness

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"
)

// Loopback is the only address that a server may listen on.
const Loopback = "127.0.0.1"

const (
	startLimit = time.Minute
	stopLimit  = 15 * time.Second
)

// FreePort returns a port of [Loopback] that nothing was listening on just now.
func FreePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(Loopback, "0"))
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// Serve starts a server and waits until ready succeeds. The server is
// interrupted when the rig closes or the command's own context ends.
func (r *Rig) Serve(ctx context.Context, server *exec.Cmd, ready func(context.Context) error) error {
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	server.WaitDelay = stopLimit
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // an early exit shows below, or in its clients' errors
		close(exited)
	}()
	r.Defer(func() error {
		_ = server.Cancel() // fails only if it has exited already
		defer time.AfterFunc(stopLimit, func() { _ = server.Process.Kill() }).Stop()
		<-exited
		return nil
	})

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-exited:
			return failure(server, fmt.Errorf("ended early, with %s", server.ProcessState), log.Bytes())
		case <-ctx.Done():
			return failure(server, fmt.Errorf("not ready: %w", err), nil)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
