package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Connect starts or dials the server, and returns its tools, each named
// "server.tool". They work until [Server.Close]; ctx bounds only the connecting.
func (s *Server) Connect(ctx context.Context) ([]tools.Entry, error) {
	ctx, cancel := s.connecting(ctx)
	defer cancel()
	session, err := s.greet(ctx, new(sdk.ClientCapabilities))
	if err != nil {
		return nil, s.blame(err)
	}
	entries, err := s.entries(ctx, session)
	if err != nil {
		session.close()
		return nil, s.blame(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions = append(s.sessions, session)
	return entries, nil
}

func (s *Server) connecting(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.connectTimeout,
		fmt.Errorf("it was not ready in %d ms; raise its timeoutMs", s.connectTimeout.Milliseconds()))
}

func (s *Server) calling(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.callTimeout,
		fmt.Errorf("no answer came in %d ms; raise its timeoutMs", s.callTimeout.Milliseconds()))
}

func (s *Server) greet(ctx context.Context, can *sdk.ClientCapabilities) (*session, error) {
	session, err := s.open(ctx, newestProtocol, can)
	if errors.Is(err, errExited) { // some older servers exit at any first request but initialize
		return s.open(ctx, handshakeProtocol, can)
	}
	return session, err
}

// Close ends the server's session and its processes, if it has any.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		session.close()
	}
	s.sessions = nil
}

// blame names the server, unless the error has a place in the config.
func (s *Server) blame(err error) error {
	if errors.As(err, new(document.Problem)) || errors.As(err, new(document.Problems)) {
		return err
	}
	return fmt.Errorf("MCP server %s: %s", s.Name, s.secrets.Blank(err.Error()))
}

func (s *Server) open(ctx context.Context, protocol string, can *sdk.ClientCapabilities) (*session, error) {
	variables := map[string]string{}
	for name, n := range s.variables.Members() {
		var err error
		if variables[name], err = s.expand(n); err != nil {
			return nil, err
		}
	}
	session := new(session)
	var transport sdk.Transport
	var err error
	if len(s.command) > 0 {
		session.process, err = s.start(variables)
		transport = session.process
	} else {
		transport, err = s.dial(variables, &session.tap)
	}
	if err != nil {
		return nil, err
	}
	return session, session.open(ctx, transport, protocol, can, s.connectTimeout/2)
}

func (s *Server) entries(ctx context.Context, session *session) ([]tools.Entry, error) {
	listed, err := session.listTools(ctx)
	if err != nil {
		return nil, err
	}
	var entries []tools.Entry
	names := slices.Sorted(maps.Keys(listed))
	for _, name := range names {
		tool := describe(s.blanked(listed[name]), s.policy(name))
		// Only a name of a length that the protocol forbids can still be refused.
		if _, err := new(organism.Registry).With(tool.Tool); err == nil {
			entries = append(entries, tools.Entry{
				Tool: tool.Tool, Execute: s.secrets.Guard(s.executor(session, tool)), Source: "mcp",
				Probe: func() error { return nil }, // the server has just listed it
			})
		}
	}
	var unknown document.Problems
	for name, n := range s.tools.Members() {
		if _, found := listed[name]; !found {
			unknown = append(unknown, n.KeyProblem("the server has no tool %s", value.Text(name).Excerpt()).WithHint(document.Suggest(name, names)))
		}
	}
	return entries, unknown.Err()
}

// blanked is for a listing that goes to the model, and into the receipt.
func (s *Server) blanked(l listing) listing {
	l.Description = s.secrets.Blank(l.Description)
	l.InputSchema, l.OutputSchema = []byte(s.secrets.BlankAnswer(string(l.InputSchema))), []byte(s.secrets.BlankAnswer(string(l.OutputSchema)))
	return l
}

// policy ignores a tool's annotations: a server's word that a tool only reads is
// no ground for calling it twice.
func (s *Server) policy(name string) organism.Tool {
	if policy, found := s.policies[name]; found {
		return policy
	}
	return organism.Tool{Name: s.qualified(name), Effect: s.effect}
}

func (s *Server) executor(session *session, tool remoteTool) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if r.Cell.Timeout == 0 {
			var cancel context.CancelFunc
			ctx, cancel = s.calling(ctx)
			defer cancel()
		}
		result, err := session.callTool(ctx, tool.name, tool.arguments(r.Data))
		if err != nil {
			return scheduler.Answer{}, s.blame(err)
		}
		output, err := tool.outputs(ctx, result, r.Blobs)
		return scheduler.Answer{Output: output}, err
	}
}
