package agentlayer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// An action is one thing that the cells tool does.
type action struct {
	name, help string
	do         func(*use, context.Context) (string, error)
	alone      bool // it takes no morph
	changes    bool // so plan mode refuses it
}

func actions() []action {
	return []action{
		{"list", "every morph, with its state, the health of its feeds, and its lookups", (*use).list, true, false},
		{"board", "a morph's rows; `target` keeps those that hold that text", (*use).board, false, false},
		{"refresh", "fetches its feeds now", (*use).refresh, false, false},
		{"lookup", "calls its lookup `target`, with the parameters in `values`", (*use).lookup, false, false},
		{"set", "writes `values` into its state, which the user sees at once", (*use).set, false, true},
		{"desk", "opens the tab of the row `target` for the user, or goes back to it", (*use).desk, false, false},
		{"debug", "what the app will draw, what was dropped, each feed's status, the helper, and its reach", (*use).debug, false, false},
		{"press", "works the control `target`: an intent's name, a label, a row's text, or \"ROW › ACTION\". `values` may give a field's `value`, or the `column` to move a row to", (*use).press, false, true},
		{"simulate", "raises the event `target`, such as turn.done, with `values`; its triggers really fire", (*use).simulate, false, true},
		{"watch", "a timeline of what it hears in some `seconds`", (*use).watch, false, false},
		{"shot", "screenshots of it at `widths`", (*use).shot, false, false},
		{"scope", "moves a morph that is off to the location `target`: project, team or global", (*use).scope, false, true},
		{"install", "saves the morph `target`, as owner/repo/path.json on GitHub or by its name in a directory, switched off", (*use).install, true, true},
		{"catalog", "how to write a morph: every part and block", (*use).catalog, true, false},
	}
}

func cellsSignature() organism.Tool {
	description := "Uses the user's morphs: the boards, feeds, lookups and state that they have added to their app. The actions:"
	var names []string
	for _, a := range actions() {
		names, description = append(names, a.name), description+"\n- "+a.name+": "+a.help
	}
	optional := func(name string, kind organism.Type, schema, description string) organism.Port {
		port := organism.Port{Name: name, Type: kind, Optional: true, Description: description}
		if schema != "" {
			port.Schema = value.MustParse(schema)
		}
		return port
	}
	outputs := []organism.Port{{Name: "result", Type: organism.Text}}
	for i := range MostPictures {
		outputs = append(outputs, optional(picturePort(i), organism.File, "", ""))
	}
	return organism.Tool{
		Name: cellsTool, Effect: organism.Idempotent, Description: description, MaxOutputBytes: 1 << 20,
		Inputs: []organism.Port{
			{Name: "action", Type: organism.Choice, Labels: names},
			optional("id", organism.Text, "", "The morph, as list names it."),
			optional("target", organism.Text, "", "What the action is about."),
			optional("values", organism.JSON, `{"type":"object"}`, "Texts, numbers or booleans, by name."),
			optional("widths", organism.Text, "", `As in "side,tab": sidebar, float, side, dock, tab, canvas, pixels, or extension:ID. By default, its own place.`),
			optional("seconds", organism.JSON, `{"type":"number","minimum":0,"maximum":30}`, "By default, 3."),
		},
		Outputs: outputs,
	}
}

// MostPictures is how many screenshots one call may take. Each has a port, since a tool's carry one file.
const MostPictures = 6

func picturePort(i int) string { return fmt.Sprint("picture", i+1) }

// A ToolDefinition is the cells tool as another host offers it.
type ToolDefinition struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"schema"`
}

func cellsDefinition() *ToolDefinition {
	tool := cellsSignature()
	var order []string
	for _, port := range tool.Inputs {
		order = append(order, port.Name)
	}
	return &ToolDefinition{tool.Name, tool.Description, jsontext.Value(organism.OrderedSchema(organism.ObjectSchema(tool.Inputs, order)))}
}

// CellsResult is what the cells tool gives a model.
type CellsResult struct {
	Text     string    `json:"text"`
	Pictures []Picture `json:"pictures,omitempty"`
}

type cellsInputs struct {
	Action  string      `json:"action"`
	ID      string      `json:"id"`
	Target  string      `json:"target"`
	Values  value.Value `json:"values"`
	Widths  string      `json:"widths"`
	Seconds float64     `json:"seconds"`
}

// A use is one call of the cells tool.
type use struct {
	*Layer
	cellsInputs
	now     *standing
	session Session

	morph    *morphs.Morph
	runtime  *morphs.Runtime
	pictures []Picture
}

// Cells is the tool through which an agent uses morphs. To it a hidden morph is
// one that does not exist.
func (l *Layer) Cells(ctx context.Context, session Session, inputs value.Value) (result CellsResult, err error) {
	u := &use{Layer: l, session: session}
	if u.now, err = l.standing(); err != nil {
		return result, err
	}
	if !u.now.reaches(session) {
		return result, errors.New("morphs do not reach this session")
	}
	if u.cellsInputs, err = value.To[cellsInputs](inputs); err != nil {
		return result, fmt.Errorf("the inputs do not fit the tool: %w", err)
	}
	a, err := u.action()
	if err == nil && !a.alone {
		u.morph, err = u.visible().Get(u.ID)
	}
	if err == nil {
		u.runtime, err = l.config.Runtime(ctx)
	}
	if session.Mode == MorphMode {
		ctx = morphs.Building(ctx)
	}
	if err == nil {
		result.Text, err = a.do(u, ctx)
	}
	result.Pictures = u.pictures
	return result, err
}

func (u *use) action() (action, error) {
	var names []string
	for _, a := range actions() {
		switch names = append(names, a.name); {
		case a.name != u.Action:
		case a.changes && u.session.Mode == "plan":
			return a, errors.New("plan mode changes nothing")
		case !a.alone && u.ID == "":
			return a, errors.New("give the morph's id, as list names it")
		case u.Values.Kind() > value.KindNull && u.Values.Kind() != value.KindObject:
			return a, errors.New("values must be an object")
		default:
			return a, nil
		}
	}
	return action{}, fmt.Errorf("there is no action %q; %s", u.Action, cmp.Or(document.Suggest(u.Action, names), "use one of "+strings.Join(names, ", ")))
}

// visible lists the morphs that the session may know of. Only one that builds
// morphs sees those that are off, broken, or in a project that is not trusted.
func (u *use) visible() *morphs.Listing {
	return &morphs.Listing{Morphs: slices.DeleteFunc(slices.Clone(u.now.listing.Morphs), func(m *morphs.Morph) bool {
		return m.Hidden || u.session.Mode != MorphMode && !isOpen(m)
	})}
}

// texts returns the call's values as a template would show them.
func (u *use) texts() map[string]string {
	texts := map[string]string{}
	for name, v := range u.Values.Members() {
		text, isText := v.Text()
		if !isText {
			text = v.String()
		}
		texts[name] = text
	}
	return texts
}
