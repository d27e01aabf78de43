package outside

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// An acpClient answers what an agent asks of us, on the goroutines of its connections.
type acpClient struct {
	unsupported
	access     workspace.Access
	secrets    *secret.Keeper
	closed     <-chan struct{}
	calls      chan pendingCall
	trespasses chan error

	mu          sync.Mutex
	cell        *brief // as of the first turn
	watched     *brief // of the turn under way, or nil between two
	own         map[acp.ToolCallId]*ownCall
	text        strings.Builder // since its last call
	answer      value.Value
	answers     int    // that it has handed in
	refused     string // the last of its own calls that was
	cost, taken organism.Money
}

// A pendingCall is one of the cell's tools that the agent waits for.
type pendingCall struct {
	chat.Call
	result chan chat.Result
}

func newACPClient(access workspace.Access, secrets *secret.Keeper, closed <-chan struct{}) *acpClient {
	return &acpClient{
		access: access, secrets: secrets, closed: closed, calls: make(chan pendingCall), trespasses: make(chan error, 1),
		own: map[acp.ToolCallId]*ownCall{},
	}
}

func (c *acpClient) learn(b *brief) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cell = b
}

// watch passes on what the agent says, until stop is called.
func (c *acpClient) watch(b *brief) (stop func()) {
	set := func(b *brief) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watched = b
	}
	set(b)
	return func() { set(nil) }
}

func (c *acpClient) say(text string) {
	if c.watched != nil {
		c.watched.say(text)
	}
}

// takeCost returns what the agent has spent since the last call.
func (c *acpClient) takeCost() organism.Money {
	c.mu.Lock()
	defer c.mu.Unlock()
	spent := c.cost - c.taken
	c.taken = c.cost
	return spent
}

func (c *acpClient) outcome() (answer value.Value, text, refused string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answer, c.text.String(), c.refused
}

// callTool returns once the scheduler has made the call. All that the agent said
// before it must have arrived.
func (c *acpClient) callTool(call chat.Call) chat.Result {
	c.mu.Lock()
	c.text.Reset() // not every agent announces its calls
	c.mu.Unlock()
	if call.Name == answerTool {
		return c.takeAnswer(call.Arguments)
	}
	pending := pendingCall{call, make(chan chat.Result, 1)}
	select {
	case c.calls <- pending:
	case <-c.closed:
	}
	select {
	case result := <-pending.result:
		return result
	case <-c.closed:
		return chat.Result{Text: "the work was stopped", Failed: true}
	}
}

// takeAnswer lets the agent end its turn, since only then does it tell its usage.
// An answer that breaks the contract is turned down here, while the agent still
// has all that it has read.
func (c *acpClient) takeAnswer(arguments string) chat.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, err := answerIn(arguments)
	if err == nil {
		_, err = c.cell.request.Question.Bind(answer)
	}
	if c.answers++; err != nil && c.answers < c.cell.request.Cell.Attempts {
		return chat.Result{Text: "The answer was not taken: " + err.Error(), Failed: true}
	}
	c.answer = answer
	return chat.Result{Text: "Your answer is in. End your turn now."}
}

func (c *acpClient) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch u := n.Update; {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		if text := u.AgentMessageChunk.Content.Text.Text; c.text.Len() <= value.MaxSize { // past which it is no answer anyway
			c.text.WriteString(text)
			c.say(text)
		}
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		c.cost = max(c.cost, organism.Dollars(u.UsageUpdate.Cost.Amount))
	case u.ToolCall != nil:
		t := u.ToolCall
		c.text.Reset()
		c.say("\n" + t.Title + "\n")
		c.note(acp.ToolCallUpdate{
			ToolCallId: t.ToolCallId, Name: acp.PatchFromPtr(t.Name), Title: acp.PatchSet(t.Title),
			Kind: acp.PatchSet(t.Kind), Locations: acp.PatchSet(t.Locations), Status: acp.PatchSet(t.Status),
		})
	case u.ToolCallUpdate != nil:
		t := u.ToolCallUpdate
		c.note(acp.ToolCallUpdate{ToolCallId: t.ToolCallId, Name: t.Name, Title: t.Title, Kind: t.Kind, Locations: t.Locations, Status: t.Status})
	}
	return nil
}

func (c *acpClient) ReadTextFile(_ context.Context, r acp.ReadTextFileRequest) (acp.ReadTextFileResponse, error) {
	text, err := c.access.Text(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		const resourceNotFound = -32002 // by which an agent knows that it may create the file
		return acp.ReadTextFileResponse{}, acp.NewRequestError(resourceNotFound, "Resource not found", nil)
	} else if err != nil {
		return acp.ReadTextFileResponse{}, refusal(err)
	}
	lines := slices.Collect(strings.Lines(c.secrets.BlankAnswer(text)))
	if r.Line != nil {
		lines = lines[min(max(*r.Line-1, 0), int64(len(lines))):]
	}
	if r.Limit != nil {
		lines = lines[:min(max(*r.Limit, 0), int64(len(lines)))]
	}
	return acp.ReadTextFileResponse{Content: strings.Join(lines, "")}, nil
}

// WriteTextFile is a call of workspace.write, so that the receipt holds it.
func (c *acpClient) WriteTextFile(_ context.Context, r acp.WriteTextFileRequest) (acp.WriteTextFileResponse, error) {
	path, err := c.access.Check(workspace.Write, r.Path)
	if err != nil {
		return acp.WriteTextFileResponse{}, refusal(err)
	}
	inputs := value.Object().With("path", value.Text(path)).With("text", value.Text(r.Content))
	if result := c.callTool(chat.Call{Name: workspace.Write, Arguments: inputs.String()}); result.Failed {
		return acp.WriteTextFileResponse{}, refusal(errors.New(result.Text))
	}
	return acp.WriteTextFileResponse{}, nil
}

func refusal(cause error) error {
	return acp.NewRequestError(acp.NewInvalidParams(nil).Code, fmt.Sprint("Refused: ", cause), nil)
}

// unsupported turns down the methods that we do not claim to have.
type unsupported struct{}

func (unsupported) CreateTerminal(context.Context, acp.CreateTerminalRequest) (r acp.CreateTerminalResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodTerminalCreate)
}

func (unsupported) KillTerminal(context.Context, acp.KillTerminalRequest) (r acp.KillTerminalResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodTerminalKill)
}

func (unsupported) TerminalOutput(context.Context, acp.TerminalOutputRequest) (r acp.TerminalOutputResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodTerminalOutput)
}

func (unsupported) ReleaseTerminal(context.Context, acp.ReleaseTerminalRequest) (r acp.ReleaseTerminalResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodTerminalRelease)
}

func (unsupported) WaitForTerminalExit(context.Context, acp.WaitForTerminalExitRequest) (r acp.WaitForTerminalExitResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodTerminalWaitForExit)
}

func (unsupported) CreateElicitation(context.Context, acp.CreateElicitationRequest) (r acp.CreateElicitationResponse, _ error) {
	return r, acp.NewMethodNotFound(acp.ClientMethodElicitationCreate)
}

func (unsupported) CompleteElicitation(context.Context, acp.CompleteElicitationNotification) error {
	return acp.NewMethodNotFound(acp.ClientMethodElicitationComplete)
}
