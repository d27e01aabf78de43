package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
)

// grace is how long a server has to leave when it is asked to.
const grace = 500 * time.Millisecond

var errExited = errors.New("it exited")

// A process is a connection to a child over its standard streams. The SDK's own
// would end at the first line that is no message, and leave grandchildren behind.
type process struct {
	outgoing chan []byte
	stdin    io.WriteCloser
	stdout   io.ReadCloser
	lines    *bufio.Scanner

	stderr, noise command.Tail
	secrets       *secret.Keeper

	kill   func()
	exited chan struct{}
	cause  error // set before exited is closed

	mu      sync.Mutex
	closing bool
}

func (s *Server) start(env map[string]string) (p *process, err error) {
	p = &process{outgoing: make(chan []byte), exited: make(chan struct{}), secrets: s.secrets}
	stdout, output := io.Pipe()
	p.stdout, p.lines = stdout, bufio.NewScanner(stdout)
	p.lines.Buffer(nil, maxMessageSize)

	cmd := exec.CommandContext(context.Background(), s.command[0], s.command[1:]...) // it lives until Close
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.secrets.Environ(env), output, &p.stderr
	cmd.WaitDelay = grace // a grandchild may hold the pipes open
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.kill, err = command.Start(cmd); err != nil {
		return nil, err
	}
	go p.feed()
	go func() {
		_ = cmd.Wait() // the state says more, and even status 0 is a fault here
		p.kill()
		p.mu.Lock()
		if !p.closing {
			p.cause = fmt.Errorf("%w (%v)", errExited, cmd.ProcessState)
		}
		p.mu.Unlock()
		close(p.exited)
		output.Close()
	}()
	return p, nil
}

// feed lets a caller give up on a server that has stopped reading.
func (p *process) feed() {
	for {
		select {
		case line := <-p.outgoing:
			_, _ = p.stdin.Write(line) // the exit or a timeout will tell why it failed
		case <-p.exited:
			return
		}
	}
}

// Connect implements [sdk.Transport].
func (p *process) Connect(context.Context) (sdk.Connection, error) { return p, nil }

func (p *process) SessionID() string { return "" }

func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case p.outgoing <- append(line, '\n'):
		return nil
	case <-p.exited:
		return io.ErrClosedPipe
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		line := bytes.Clone(p.lines.Bytes())
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message, nil
		}
		_, _ = p.noise.Write(append(line, '\n'))
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("it wrote a line of over %d MiB", maxMessageSize>>20)
	}
	return nil, io.EOF
}

func (p *process) Close() error {
	p.mu.Lock()
	p.closing = true
	p.mu.Unlock()
	p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	p.kill()
	p.stdout.Close()
	<-p.exited
	return nil
}

// exit returns an error if the process has ended of its own accord.
func (p *process) exit() error {
	select {
	case <-p.exited:
		return p.cause
	default:
		return nil
	}
}

// remarks returns the last that the process said outside the protocol, as the
// end of a message.
func (p *process) remarks() (text string) {
	if said := p.secrets.Tail(p.stderr.Bytes()); said != "" {
		text += "; on standard error: " + said
	}
	if said := p.secrets.Tail(p.noise.Bytes()); said != "" {
		text += "; on standard output: " + said
	}
	return text
}
