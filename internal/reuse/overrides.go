package reuse

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Overrides are where a person wants other answers than the recorded ones.
type Overrides struct {
	Redo []string          // paths to ask again, with the cells inside them
	Set  map[string]string // answers by path, as JSON or plain text
}

// Forces reports whether the cell at a path must be asked again.
func (v Overrides) Forces(path string) bool {
	return slices.ContainsFunc(v.Redo, func(outer string) bool { return covers(outer, path) })
}

func covers(outer, path string) bool { return path == outer || strings.HasPrefix(path, outer+"/") }

// answerIn reads JSON, unless that is not what the cell takes.
func answerIn(text string, cell *organism.Cell) value.Value {
	parsed, err := value.Parse([]byte(text))
	if err == nil && cell.Model != nil {
		err = fits(parsed, cell.Model)
	}
	if err != nil {
		return value.Text(text)
	}
	return parsed
}

// fits is stricter than a run, in which onMiss would take the place of a mistyped label.
func fits(answer value.Value, m *organism.Model) error {
	strict := organism.Model{Output: m.Output}
	_, err := strict.Bind(answer)
	return err
}

func (v Overrides) check(o *organism.Organism, r *receipt.Receipt) error {
	var problems []error
	for _, path := range v.Redo {
		if err := checkRedo(o, r, path); err != nil {
			problems = append(problems, fmt.Errorf("--redo %s: %w", path, err))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(v.Set)) {
		if err := checkSet(o, r, path, v.Set[path]); err != nil {
			problems = append(problems, fmt.Errorf("--set %s: %w", path, err))
		}
	}
	return errors.Join(problems...)
}

var (
	errNoCell  = errors.New(`no cell has this path; "morphogen show RUN" lists them`)
	errNoCalls = errors.New("this cell calls no model or tool itself")
)

func checkRedo(o *organism.Organism, r *receipt.Receipt, path string) error {
	switch cell := cellAt(o, r, path); {
	case cell == nil:
		return errNoCell
	case cell.Model == nil && cell.Tool == nil && cell.Child == nil && cell.Kind != organism.KindSpawn:
		return errNoCalls
	}
	return nil
}

func checkSet(o *organism.Organism, r *receipt.Receipt, path, text string) error {
	cell := cellAt(o, r, path)
	switch {
	case cell == nil:
		return errNoCell
	case cell.Kind == organism.KindGate:
		return errors.New(`a gate is for a person to decide; see "morphogen approve"`)
	case cell.Model != nil:
		return fits(answerIn(text, cell), cell.Model)
	case cell.Tool != nil && answerIn(text, cell).Kind() != value.KindObject:
		return errors.New("a tool's answer is a JSON object by output port")
	case cell.Tool != nil:
		if failure := cell.Tool.CheckResult(answerIn(text, cell)); failure != nil {
			return errors.New(failure.Message)
		}
		return nil
	case cell.Kind == organism.KindSpawn && slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool {
		return e.Path == path && (e.Kind == receipt.KindModel || e.Kind == receipt.KindTool)
	}):
		return nil
	}
	return errNoCalls
}

// cellAt returns the innermost cell of o that a path leads to, or nil. Which
// items, rounds and spawned cells there are, only the receipt can say.
func cellAt(o *organism.Organism, r *receipt.Receipt, path string) *organism.Cell {
	recorded := slices.ContainsFunc(r.Cells, func(c receipt.Cell) bool { return covers(path, c.Path) })
	for steps := strings.Split(path, "/"); ; {
		i := slices.IndexFunc(o.Cells, func(c organism.Cell) bool { return c.ID == steps[0] })
		if i < 0 {
			return nil
		}
		cell := &o.Cells[i]
		switch steps = steps[1:]; {
		case len(steps) == 0, cell.Kind == organism.KindSpawn && recorded:
			return cell
		case cell.Child == nil, cell.Kind != organism.KindOrganism && !recorded:
			return nil
		case cell.Kind != organism.KindOrganism:
			if steps = steps[1:]; len(steps) == 0 {
				return cell
			}
		}
		o = cell.Child.Organism
	}
}
