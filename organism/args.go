package organism

import (
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A run's arguments are an object by input cell and then by port:
// {"ticket": {"text": "…"}}. People know them by their interface names.

// Argument returns the input port that a name stands for: a name in the
// interface, or "cell.port".
func (o *Organism) Argument(name string) (End, error) {
	for _, input := range o.Inputs {
		if input.Name == name {
			return input.End, nil
		}
	}
	id, port, _ := strings.Cut(name, ".")
	if end, found := o.inputPort(id, port); found {
		return end, nil
	}
	var known []string
	for _, end := range o.Arguments() {
		known = append(known, o.ArgumentName(end))
	}
	hint := document.Suggest(name, known)
	if len(known) == 0 {
		hint = "it takes none"
	}
	return End{}, document.Problem{Message: "the organism has no argument " + value.Text(name).Excerpt(), Hint: hint}
}

func (o *Organism) inputPort(id, port string) (End, bool) {
	i, found := o.index[id]
	if !found || o.Cells[i].Kind != KindInput {
		return End{}, false
	}
	p := PortIndex(o.Cells[i].Outputs, port)
	return End{i, int32(p)}, p >= 0
}

// Arguments lists the ports of the input cells.
func (o *Organism) Arguments() []End { return o.arguments }

// ArgumentName returns an argument's name in the interface, or else "cell.port".
func (o *Organism) ArgumentName(end End) string {
	for _, input := range o.Inputs {
		if input.End == end {
			return input.Name
		}
	}
	return o.EndName(end)
}

// SetArgument returns args with the value of one input port set.
func (o *Organism) SetArgument(args value.Value, end End, v value.Value) value.Value {
	return args.WithAt([]string{o.Cells[end.Cell].ID, o.Port(end).Name}, v)
}

// ArgsByName turns an object keyed as [Organism.Argument] expects into arguments.
func (o *Organism) ArgsByName(named value.Value) (value.Value, error) {
	if kind := named.Kind(); kind != value.KindObject && kind != value.KindAbsent {
		if err := named.Check(); err != nil {
			return value.Value{}, fmt.Errorf("arguments: %w", err)
		}
		return value.Value{}, fmt.Errorf("arguments are an object by name, not %s", kind)
	}
	const few = 8 // setting one copies all that came before
	var args value.Value
	count := 0
	for name, v := range named.Members() {
		if count++; count > few {
			return o.manyArgsByName(named)
		}
		end, err := o.Argument(name)
		if err != nil {
			return value.Value{}, err
		}
		args = o.SetArgument(args, end, v)
	}
	return args, nil
}

// manyArgsByName encodes each argument twice, however many there are.
func (o *Organism) manyArgsByName(named value.Value) (value.Value, error) {
	byCell := map[string][]value.Member{}
	for name, v := range named.Members() {
		end, err := o.Argument(name)
		if err != nil {
			return value.Value{}, err
		}
		id := o.Cells[end.Cell].ID
		byCell[id] = append(byCell[id], value.Member{Name: o.Port(end).Name, Value: v})
	}
	cells := make([]value.Member, 0, len(byCell))
	for id, ports := range byCell {
		cells = append(cells, value.Member{Name: id, Value: value.Object(ports...)})
	}
	return value.Object(cells...), nil
}

// PlaceArgs puts each argument at its place among all the ports; see
// [Cell.FirstOutput]. It refuses what CheckArgs or RequireArgs would.
func (o *Organism) PlaceArgs(args value.Value, ports []value.Member) error {
	fit, required := args.Kind() == value.KindObject, 0
	for id, given := range args.Members() {
		i, found := o.index[id]
		if fit = fit && found && o.Cells[i].Kind == KindInput && given.Kind() == value.KindObject; !fit {
			break
		}
		cell := &o.Cells[i]
		for name, v := range given.Members() {
			port := PortIndex(cell.Outputs, name)
			if fit = port >= 0 && v.Check() == nil; !fit {
				break
			}
			if ports[int(cell.FirstOutput)+port].Value = v; cell.Outputs[port].Required() {
				required++
			}
		}
	}
	if !fit {
		return o.CheckArgs(document.FromValue("arguments", args).Root())
	}
	if required < o.requiredArguments {
		return o.RequireArgs(args)
	}
	return nil
}

// CheckArgs refuses arguments that are unknown or past a ceiling. Their types
// are the business of the input cells.
func (o *Organism) CheckArgs(args document.Node) error {
	check := document.Checker{Code: string(ParseFailed)}
	check.Object(args)
	for id, ports := range args.Members() {
		if i, found := o.index[id]; !found || o.Cells[i].Kind != KindInput || ports.Value.Kind() != value.KindObject {
			check.Add(o.misplacedArgument(id, ports))
			continue
		}
		for name, given := range ports.Members() {
			if end, found := o.inputPort(id, name); !found {
				check.Add(given.KeyProblem("the input cell %s has no port %s", id, value.Text(name).Excerpt()).
					WithHint(document.Suggest(name, portNames(o.Cells[end.Cell].Outputs))))
			} else if err := given.Value.Check(); err != nil {
				check.Add(given.Problem("%v", err))
			}
		}
	}
	return check.Problems.Err()
}

func (o *Organism) misplacedArgument(key string, n document.Node) document.Problem {
	if end, err := o.Argument(key); err == nil {
		return n.KeyProblem("arguments in a file go by cell and port").
			WithHint(fmt.Sprintf("write {%q: {%q: ...}}", o.Cells[end.Cell].ID, o.Port(end).Name))
	}
	var ids []string
	for i := range o.Cells {
		if cell := &o.Cells[i]; cell.Kind == KindInput {
			if cell.ID == key {
				return n.Problem("expected an object by port, got %s", n.Value.Kind())
			}
			ids = append(ids, cell.ID)
		}
	}
	return n.KeyProblem("there is no input cell %s", value.Text(key).Excerpt()).WithHint(document.Suggest(key, ids))
}

// RequireArgs refuses arguments that lack a port that is neither optional nor
// has a default.
func (o *Organism) RequireArgs(args value.Value) error {
	var missing document.Problems
	for _, end := range o.arguments {
		if port := o.Port(end); port.Required() && args.Get(o.Cells[end.Cell].ID).Get(port.Name).IsZero() {
			name := o.ArgumentName(end)
			missing = append(missing, document.Problem{
				Code:    string(InputMissing),
				Message: fmt.Sprintf("the argument %q (%s) is missing", name, port.TypeName()),
				Hint:    "on the command line, that is --arg " + name + "=...",
			})
		}
	}
	return missing.Err()
}
