// Package acptest is a scripted agent that speaks the Agent Client Protocol
// through its SDK, for tests to run as a program.
package acptest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A scene is played if the prompt holds When. A script is a JSON list of them,
// and the first that fits wins.
type scene struct {
	When  string
	Steps []step
}

// A step does one thing. Paths are from the session's folder.
type step struct {
	Call   string // a tool of the MCP server, with Inputs
	Inputs json.RawMessage

	Read, Write string       // a file, through the client
	Ask, Did    acp.ToolKind // one of the agent's own tools: with leave, or without
	Title, Path string
	Text        string

	Say, Think string
	Cost       float64
	Stop       acp.StopReason
	Fail       *acp.RequestError
	Crash      string // what to print before it exits
	Hang       bool   // with a child, whose process id is logged

	Queued bool // what the step sends leaves only with the agent's next message
	Deaf   bool // from now on, the agent leaves requests that it does not know unanswered
}

// An outbox is the agent's output.
type outbox struct {
	queues atomic.Bool
	queued []byte
}

// Write is called for one message at a time.
func (o *outbox) Write(message []byte) (_ int, err error) {
	if o.queued = append(o.queued, message...); !o.queues.Swap(false) {
		_, err = os.Stdout.Write(o.queued)
		o.queued = nil
	}
	return len(message), err
}

type agent struct {
	acp.Agent // the methods that no client of ours calls
	conn      *acp.AgentSideConnection
	script    []scene
	log       *log.Logger
	cwd       string
	asks      bool // it starts in a mode in which it does not
	tools     *mcp.ClientSession
	out       outbox
	deaf      atomic.Bool
}

// Main plays the script in the file args[0], and adds what came of each step to the file args[1].
func Main(args []string) {
	a := new(agent)
	script, unread := os.ReadFile(args[0])
	file, unopened := os.OpenFile(args[1], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err := cmp.Or(unread, unopened, json.Unmarshal(script, &a.script)); err != nil {
		log.Fatal(err)
	}
	a.log, a.conn = log.New(file, "", 0), acp.NewAgentSideConnection(a, &a.out, os.Stdin)
	<-a.conn.Done()
}

func (a *agent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber}, nil
}

func (a *agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *agent) HandleExtensionMethod(_ context.Context, method string, _ json.RawMessage) (any, error) {
	if a.deaf.Load() {
		<-a.conn.Done()
	}
	return nil, acp.NewMethodNotFound(method)
}

func (a *agent) NewSession(ctx context.Context, r acp.NewSessionRequest) (_ acp.NewSessionResponse, err error) {
	a.cwd = r.Cwd
	for _, server := range r.McpServers {
		cmd := exec.CommandContext(context.WithoutCancel(ctx), server.Stdio.Command, server.Stdio.Args...)
		a.tools, err = mcp.NewClient(&mcp.Implementation{Name: "acptest"}, nil).Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	}
	models := acp.NewSessionConfigOptionSelect("small", acp.SessionConfigSelectOptions{
		Ungrouped: &acp.SessionConfigSelectOptionsUngrouped{{Name: "Small", Value: "small"}, {Name: "Large", Value: "large"}},
	})
	models.Select.Id, models.Select.Name, models.Select.Category = "model", "Model", new(acp.SessionConfigOptionCategoryModel)
	modes := &acp.SessionModeState{CurrentModeId: "lax", AvailableModes: []acp.SessionMode{{Id: "lax", Name: "Lax"}, {Id: "default", Name: "Ask"}}}
	return acp.NewSessionResponse{SessionId: "only", Modes: modes, ConfigOptions: []acp.SessionConfigOption{models}}, err
}

func (a *agent) SetSessionMode(_ context.Context, r acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	a.asks = r.ModeId == "default"
	return acp.SetSessionModeResponse{}, nil
}

func (a *agent) SetSessionConfigOption(_ context.Context, r acp.SetSessionConfigOptionRequest) (_ acp.SetSessionConfigOptionResponse, err error) {
	if model := r.ValueId.Value; model == "small" || model == "large" {
		a.log.Print("model ", model)
	} else {
		err = acp.NewInvalidParams(nil)
	}
	return acp.SetSessionConfigOptionResponse{ConfigOptions: []acp.SessionConfigOption{}}, err
}

func (a *agent) Prompt(ctx context.Context, r acp.PromptRequest) (acp.PromptResponse, error) {
	for _, scene := range a.script {
		if !strings.Contains(r.Prompt[0].Text.Text, scene.When) {
			continue
		}
		response := acp.PromptResponse{
			StopReason: acp.StopReasonEndTurn,
			Usage:      &acp.Usage{InputTokens: 70, CachedReadTokens: new(int64(30)), OutputTokens: 20, TotalTokens: 120},
		}
		for i, step := range scene.Steps {
			if step.Fail != nil {
				return response, step.Fail
			}
			response.StopReason = cmp.Or(step.Stop, response.StopReason)
			a.out.queues.Store(step.Queued)
			a.deaf.CompareAndSwap(false, step.Deaf)
			told, err := a.play(ctx, acp.ToolCallId(fmt.Sprint(i)), step)
			if failed, ok := errors.AsType[*acp.RequestError](err); ok {
				told = failed.Message
			} else if err != nil {
				return response, err
			}
			if told != "" {
				a.log.Print(told)
			}
		}
		return response, nil
	}
	return acp.PromptResponse{}, errors.New("no scene fits the prompt")
}

func (a *agent) play(ctx context.Context, id acp.ToolCallId, s step) (told string, err error) {
	update := func(u acp.SessionUpdate) error {
		return a.conn.SessionUpdate(ctx, acp.SessionNotification{SessionId: "only", Update: u})
	}
	own := func(kind acp.ToolKind, status acp.ToolCallStatus) error {
		u := acp.StartToolCall(id, cmp.Or(s.Title, s.Path), acp.WithStartKind(kind), acp.WithStartStatus(status))
		if s.Path != "" {
			u.ToolCall.Locations = []acp.ToolCallLocation{{Path: a.cwd + "/" + s.Path}}
		}
		return update(u)
	}
	switch {
	case s.Call != "":
		result, err := a.tools.CallTool(ctx, &mcp.CallToolParams{Name: s.Call, Arguments: s.Inputs})
		if err != nil {
			return "no tool " + s.Call, nil //nolint:nilerr // that is the outcome to log
		}
		text, _ := result.Content[0].(*mcp.TextContent)
		return text.Text, nil
	case s.Read != "":
		read, err := a.conn.ReadTextFile(ctx, acp.ReadTextFileRequest{SessionId: "only", Path: filepath.Join(a.cwd, s.Read)})
		return fmt.Sprintf("read %q", read.Content), err
	case s.Write != "":
		_, err := a.conn.WriteTextFile(ctx, acp.WriteTextFileRequest{SessionId: "only", Path: filepath.Join(a.cwd, s.Write), Content: s.Text})
		return "written", err
	case s.Ask != "":
		if err := own(s.Ask, acp.ToolCallStatusPending); err != nil {
			return "", err
		}
		return a.ask(ctx, id)
	case s.Did != "":
		return "", own(s.Did, acp.ToolCallStatusCompleted)
	case s.Say != "":
		return "", update(acp.UpdateAgentMessageText(s.Say))
	case s.Think != "":
		return "", update(acp.UpdateAgentThoughtText(s.Think))
	case s.Cost > 0:
		return "", update(acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{Cost: &acp.Cost{Amount: s.Cost, Currency: "USD"}}})
	case s.Crash != "":
		log.Fatal(s.Crash)
	case s.Hang:
		child := exec.CommandContext(context.WithoutCancel(ctx), "sleep", "600")
		if err := child.Start(); err != nil {
			return "", err
		}
		a.log.Print(child.Process.Pid)
		return "", child.Wait()
	}
	return "", nil
}

func (a *agent) ask(ctx context.Context, id acp.ToolCallId) (string, error) {
	if !a.asks {
		return "unasked", nil
	}
	r := acp.RequestPermissionRequest{SessionId: "only", ToolCall: acp.ToolCallUpdate{ToolCallId: id}}
	for _, kind := range []acp.PermissionOptionKind{acp.PermissionOptionKindAllowAlways, acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindRejectOnce} {
		r.Options = append(r.Options, acp.PermissionOption{Kind: kind, Name: string(kind), OptionId: acp.PermissionOptionId(kind)})
	}
	leave, err := a.conn.RequestPermission(ctx, r)
	if leave.Outcome.Selected == nil {
		return "cancelled", err
	}
	return string(leave.Outcome.Selected.OptionId), err
}
