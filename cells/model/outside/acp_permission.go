package outside

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// An ownCall is what an agent has told us so far of a call that it runs itself.
type ownCall struct {
	name, title string
	kind        acp.ToolKind
	locations   []acp.ToolCallLocation
}

// needs returns the workspace tools that a cell must have for a kind of call,
// or nil if none of them is the like of it.
func needs(kind acp.ToolKind) []string {
	switch kind {
	case acp.ToolKindRead:
		return []string{workspace.Read}
	case acp.ToolKindSearch:
		return []string{workspace.Search}
	case acp.ToolKindEdit: // which may create a file too
		return []string{workspace.Write}
	case acp.ToolKindDelete:
		return []string{workspace.Delete}
	case acp.ToolKindMove:
		return []string{workspace.Write, workspace.Delete}
	}
	return nil
}

// note keeps up with a call. It ends the session at a change that the agent has
// made without asking, where the cell's tools could not have made it.
func (c *acpClient) note(u acp.ToolCallUpdate) *ownCall {
	call := c.own[u.ToolCallId]
	if call == nil {
		call = new(ownCall)
		c.own[u.ToolCallId] = call
	}
	patch(&call.name, u.Name)
	patch(&call.title, u.Title)
	patch(&call.kind, u.Kind)
	patch(&call.locations, u.Locations)

	changes := call.kind == acp.ToolKindEdit || call.kind == acp.ToolKindDelete || call.kind == acp.ToolKindMove
	if status, _ := u.Status.Value(); status == acp.ToolCallStatusCompleted && changes && !c.isWithinPowers(call) {
		select {
		case c.trespasses <- organism.Failf(organism.ReplyRefused,
			"the ACP agent made a change that this role may not make, without leave: %s; undo it, and set the agent to ask before it edits",
			c.quote(call)):
		default: // one is enough
		}
	}
	return call
}

// quote names a call for a failure, which must not tell where the work tree is.
func (c *acpClient) quote(call *ownCall) string {
	if c.access.Dir == "" {
		return value.Text(call.title).Excerpt()
	}
	return value.Text(strings.ReplaceAll(call.title, c.access.Dir, ".")).Excerpt()
}

func patch[T any](field *T, p acp.Patch[T]) {
	if set, isSet := p.Value(); isSet {
		*field = set
	}
}

func (c *acpClient) isWithinPowers(call *ownCall) bool {
	for _, tool := range needs(call.kind) {
		isBarred := func(at acp.ToolCallLocation) bool {
			_, err := c.access.Check(tool, at.Path)
			return err != nil
		}
		if !c.access.Has(tool) || slices.ContainsFunc(call.locations, isBarred) {
			return false
		}
	}
	return true
}

func (c *acpClient) isVetoed(call *ownCall) bool {
	return slices.ContainsFunc(needs(call.kind), func(tool string) bool {
		return slices.ContainsFunc(call.locations, func(at acp.ToolCallLocation) bool { return c.access.Vetoed(tool, at.Path) != nil })
	})
}

func (c *acpClient) permits(call *ownCall) bool {
	switch {
	case call.kind == acp.ToolKindThink:
		return true
	case needs(call.kind) != nil && len(call.locations) > 0:
		skipsGate := slices.ContainsFunc(needs(call.kind), c.access.Asks) && !c.isOurs(call.name)
		return c.isWithinPowers(call) && !c.isVetoed(call) && !skipsGate
	case call.kind == acp.ToolKindExecute || call.kind == acp.ToolKindFetch:
		return c.isOurs(call.name) // its title is a command or an address, and so the model's to choose
	}
	return c.isOurs(call.name) || c.isOurs(call.title)
}

// isOurs reports whether a label stands for a tool of our MCP server. The protocol
// has no way to say so, and each agent joins the two names in its own way.
func (c *acpClient) isOurs(label string) bool {
	return c.cell != nil && slices.ContainsFunc(c.cell.Tools, func(tool chat.Tool) bool {
		rest, found := strings.CutPrefix(label, tool.Name)
		if found {
			return rest == "" || strings.HasPrefix(rest, " ("+serverName+" ")
		}
		rest, found = strings.CutSuffix(label, tool.Name)
		words := strings.FieldsFunc(strings.ToLower(rest), func(r rune) bool { return strings.ContainsRune("_./:- ", r) })
		words = slices.DeleteFunc(words, func(word string) bool { return word == "mcp" || word == "tool" })
		return found && slices.Equal(words, []string{serverName})
	})
}

// RequestPermission never answers "always", so that each call is judged.
func (c *acpClient) RequestPermission(_ context.Context, r acp.RequestPermissionRequest) (acp.RequestPermissionResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := acp.PermissionOptionKindAllowOnce
	if call := c.note(r.ToolCall); !c.permits(call) {
		wanted, c.refused = acp.PermissionOptionKindRejectOnce, c.quote(call)
	}
	for _, option := range r.Options {
		if option.Kind == wanted {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}
