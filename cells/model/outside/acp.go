package outside

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

const mendACPKey = "log in with the agent itself, or hand it a key with --pass-env NAME"

// ACP is an agent that speaks the Agent Client Protocol. Its session is in the
// cell's work tree, and it is offered the cell's tools as an MCP server.
type ACP struct {
	Command command.Command
	Model   string // one that the agent offers; its own default if empty
	Locate  workspace.Locate
	// Relay is a command line that calls [Relay] with one more argument. The
	// protocol has the agent start each MCP server as a program.
	Relay []string
}

// An acpSession is one prompt, which lasts for all of a cell's turns.
type acpSession struct {
	ACP
	access  workspace.Access
	scratch string // holds the socket, and stands in for a work tree if the cell has none
	child   *command.Child
	conn    *acp.ClientSideConnection
	client  *acpClient

	life     context.Context // it outlasts each turn's
	end      context.CancelFunc
	finished chan promptEnd
	waiting  []pendingCall
}

type promptEnd struct {
	response acp.PromptResponse
	err      error
}

func (a ACP) probe(ctx context.Context) error {
	s, err := a.start(workspace.Access{})
	if err != nil {
		return err
	}
	defer s.close()
	defer context.AfterFunc(ctx, s.close)()
	if _, err = s.handshake(ctx, nil); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (a ACP) open(b *brief) (session, error) {
	access, err := a.Locate.AccessOf(b.request)
	if err != nil {
		return nil, err
	}
	access.Veto = b.veto
	return a.start(access)
}

func (a ACP) start(access workspace.Access) (s *acpSession, err error) {
	s = &acpSession{ACP: a, access: access, finished: make(chan promptEnd, 1)}
	if s.scratch, err = os.MkdirTemp("", "morphogen-acp-"); err != nil {
		return nil, err
	}
	if s.child, err = a.Command.Open(); err != nil {
		_ = os.RemoveAll(s.scratch) // the first error is the one to tell
		return nil, cannotStart("the ACP agent could not be started: %v", err)
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.client = newACPClient(access, a.Command.Secrets, s.life.Done())
	s.conn = acp.NewClientSideConnection(s.client, s.child.Stdin, filterUpdates(s.child.Stdout, s.client))
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	return s, nil
}

func (s *acpSession) handshake(ctx context.Context, servers []acp.McpServer) (acp.SessionId, error) {
	hello, err := s.conn.Initialize(ctx, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber,
		ClientCapabilities: acp.ClientCapabilities{
			// Both are claimed even where they are refused: an agent that is told of neither goes to the disk itself.
			Fs: acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true},
		},
	})
	switch {
	case err != nil && !s.hasEnded():
		return "", cannotStart("the ACP agent would not start: %s", s.Command.Secrets.Head([]byte(messageOf(err))))
	case err != nil:
		return "", cannotStart("the ACP agent did not start %s; see that it is installed, and that this command makes it speak the protocol", s.child.LastWords())
	case hello.ProtocolVersion != acp.ProtocolVersionNumber:
		return "", cannotStart("the ACP agent speaks version %d of the protocol, and we speak %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	created, err := s.conn.NewSession(ctx, acp.NewSessionRequest{Cwd: cmp.Or(s.access.Dir, s.scratch), McpServers: append([]acp.McpServer{}, servers...)})
	if err != nil {
		return "", s.explain(err)
	}
	if err := s.leaveLaxMode(ctx, created); err != nil {
		return "", s.explain(err)
	}
	return created.SessionId, s.chooseModel(ctx, created)
}

// leaveLaxMode undoes a user's setting under which the agent would ask for nothing.
// Modes have no standard names, but agents that have a default one ask in it.
func (s *acpSession) leaveLaxMode(ctx context.Context, created acp.NewSessionResponse) (err error) {
	const asking = "default"
	modes := created.Modes
	if modes != nil && modes.CurrentModeId != asking && slices.ContainsFunc(modes.AvailableModes, func(m acp.SessionMode) bool { return m.Id == asking }) {
		_, err = s.conn.SetSessionMode(ctx, acp.SetSessionModeRequest{SessionId: created.SessionId, ModeId: asking})
	}
	return err
}

func (s *acpSession) chooseModel(ctx context.Context, created acp.NewSessionResponse) error {
	if s.Model == "" {
		return nil
	}
	for _, option := range created.ConfigOptions {
		if o := option.Select; o != nil && o.Category != nil && *o.Category == acp.SessionConfigOptionCategoryModel {
			choice := acp.SetSessionConfigOptionValueId{SessionId: created.SessionId, ConfigId: o.Id, Value: acp.SessionConfigValueId(s.Model)}
			if _, err := s.conn.SetSessionConfigOption(ctx, acp.SetSessionConfigOptionRequest{ValueId: &choice}); err != nil {
				return cannotStart("the ACP agent does not take the model %q (%s); name one that it offers, such as %q", s.Model, messageOf(err), o.CurrentValue)
			}
			return nil
		}
	}
	return cannotStart("the ACP agent offers no choice of models, so it cannot use %q; leave the model out, or set it in the agent's command", s.Model)
}

func (s *acpSession) begin(ctx context.Context, b *brief) (move, error) {
	s.client.learn(b)
	defer s.client.watch(b)()
	socket := filepath.Join(s.scratch, "mcp")
	if err := serveTools(s.life, socket, b.Tools, s.callTool); err != nil {
		return move{}, err
	}
	id, err := s.handshake(ctx, []acp.McpServer{{Stdio: &acp.McpServerStdio{
		Name: serverName, Command: s.Relay[0], Args: slices.Concat(s.Relay[1:], []string{socket}), Env: []acp.EnvVariable{},
	}}})
	if err != nil {
		return move{}, err
	}
	prompt := []acp.ContentBlock{acp.TextBlock(strings.TrimSpace(b.System + "\n\n" + acpRules + "\n\n" + b.Prompt()))}
	go func() {
		response, err := s.conn.Prompt(s.life, acp.PromptRequest{SessionId: id, Prompt: prompt})
		s.finished <- promptEnd{response, err}
	}()
	return s.await()
}

const acpRules = "Nobody is there to answer questions. Work with the tools of the MCP server " + serverName +
	". Of your own tools, any that runs a command or reaches the network will be refused."

// callTool takes a call over MCP, which can overtake what the agent has said and
// spent before it. The reply to a request cannot, so one is made first. No agent
// knows the method, and its refusal will do. One that is deaf while it waits for a
// call has had ample time when the request is given up.
func (s *acpSession) callTool(call chat.Call) chat.Result {
	const ample = 2 * time.Second
	ctx, cancel := context.WithTimeout(s.life, ample)
	defer cancel()
	_, _ = s.conn.CallExtension(ctx, "_morphogen/ping", struct{}{})
	return s.client.callTool(call)
}

func (s *acpSession) resume(_ context.Context, b *brief, results []chat.Result) (move, error) {
	defer s.client.watch(b)()
	for i, call := range s.waiting {
		call.result <- results[i]
	}
	return s.await()
}

func (s *acpSession) await() (move, error) {
	select {
	case first := <-s.client.calls:
		// Tokens are told only at the end, for all the turns together.
		return move{calls: s.gather(first), usage: &scheduler.Usage{Cost: s.client.takeCost()}}, nil
	case trespass := <-s.client.trespasses:
		return move{usage: s.usage(nil)}, trespass
	case end := <-s.finished:
		return s.conclude(end)
	}
}

// gather makes a turn of the calls that wait just now, since the protocol does
// not say which belong together.
func (s *acpSession) gather(next pendingCall) (calls []chat.Call) {
	for s.waiting = nil; ; {
		s.waiting, calls = append(s.waiting, next), append(calls, next.Call)
		select {
		case next = <-s.client.calls:
		default:
			return calls
		}
	}
}

func (s *acpSession) conclude(end promptEnd) (move, error) {
	m := move{usage: s.usage(end.response.Usage)}
	var refused string
	m.answer, m.text, refused = s.client.outcome()
	select {
	case trespass := <-s.client.trespasses:
		return m, trespass
	default:
	}
	switch reason := end.response.StopReason; {
	case end.err != nil:
		return m, s.explain(end.err)
	case reason == acp.StopReasonRefusal:
		return m, organism.Failf(organism.ReplyRefused, "the ACP agent refused: %s", s.Command.Secrets.Head([]byte(cmp.Or(m.text, "it gave no reason"))))
	case reason == acp.StopReasonMaxTokens || reason == acp.StopReasonMaxTurnRequests:
		return m, organism.Failf(organism.ReplyTruncated, "the ACP agent stopped at its own limit (%s)", reason)
	case m.answer.IsZero() && m.text == "" && refused != "": // some end their work at the first refusal
		return m, organism.Failf(organism.EffectUnparseable, "no answer came after %s was refused; do without it", refused)
	case reason != acp.StopReasonEndTurn:
		return m, organism.Failf(organism.ReplyStopUnknown, "the ACP agent stopped for the reason %q", reason)
	}
	return m, nil
}

func (s *acpSession) usage(told *acp.Usage) *scheduler.Usage {
	usage := &scheduler.Usage{Model: s.Model, Cost: s.client.takeCost(), Unknown: told == nil}
	if told != nil {
		usage.CacheRead, usage.CacheWrite = *cmp.Or(told.CachedReadTokens, new(int64)), *cmp.Or(told.CachedWriteTokens, new(int64))
		// Agents differ in whether the parts overlap, but the total has each token once.
		usage.TokensOut = told.OutputTokens
		if thought := *cmp.Or(told.ThoughtTokens, new(int64)); told.InputTokens+told.OutputTokens+thought <= told.TotalTokens {
			usage.TokensOut += thought
		}
		usage.TokensIn = max(told.InputTokens, told.TotalTokens-usage.TokensOut)
	}
	return usage
}

// hasEnded waits a moment, since a write to an agent that has gone can fail
// before the end of its output is read.
func (s *acpSession) hasEnded() bool {
	select {
	case <-s.conn.Done():
		return true
	case <-time.After(time.Second):
		return false
	}
}

func (s *acpSession) explain(err error) error {
	select {
	case <-s.conn.Done():
		return organism.Failf(organism.EffectFailed, "the ACP agent ended in the middle of its work %s", s.child.LastWords())
	default:
	}
	if failed, ok := errors.AsType[*acp.RequestError](err); ok && failed.Code == acp.NewAuthRequired(nil).Code {
		return chat.Rejectf("the ACP agent is not logged in (%s); %s", s.Command.Secrets.Head([]byte(messageOf(err))), mendACPKey)
	}
	return modelFailure("the ACP agent", messageOf(err), mendACPKey, s.Command.Secrets)
}

func messageOf(err error) string {
	if failed, ok := errors.AsType[*acp.RequestError](err); ok {
		return strings.TrimSpace(failed.Message + " " + string(failed.Data))
	}
	return err.Error()
}

func (s *acpSession) managesContext() bool { return true }

func (s *acpSession) close() {
	s.child.Close()
	s.end()
	_ = os.RemoveAll(s.scratch) // at worst, a temporary folder stays
}
