package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Export returns all that a [Performer] in another process needs of a [Dispatcher]'s request.
func (r *Request) Export() value.Value {
	// The way to the cell: its rank in each organism, and the digest of each that was spawned.
	way := []value.Value{value.Int(r.effect.at.rank)}
	for n := r.effect.at.frame.parent; n != nil; n = n.at.frame.parent {
		if n.at.cell().Kind == organism.KindSpawn {
			way = append(way, value.Text(n.child.Manifest.Digest.String()))
		}
		way = append(way, value.Int(n.at.rank))
	}
	slices.Reverse(way)
	var inputs []value.Value // in the cell's order, with those that got nothing
	for _, input := range r.Inputs {
		inputs = append(inputs, value.Object(member("name", value.Text(input.Name)), member("value", input.Value)))
	}
	data := r.Data
	if r.Kind == receipt.KindTool {
		data = value.Value{} // which the body holds
	}
	return value.Object(
		member("way", value.List(way...)), member("kind", value.Text(r.Kind)), member("path", value.Text(r.Path)),
		member("turn", value.Int(r.Turn)), member("attempt", value.Int(r.Attempt)), member("call", value.Int(r.Call)),
		member("body", r.Body), member("inputs", value.List(inputs...)), member("data", data),
		member("files", exportFiles(r.Files)), member("loggedFiles", exportNumbered(r.LoggedFiles, exportFiles)),
		member("replies", exportNumbered(r.Replies, func(reply value.Value) value.Value { return reply })),
		member("run", value.Text(r.RunID())), member("idempotencyKey", value.Text(r.IdempotencyKey)),
		member("maxOutputTokens", value.Int(r.MaxOutputTokens)), member("inDoubt", value.Bool(r.InDoubt)))
}

func exportFiles(files []organism.FileRef) value.Value {
	var list []value.Value
	for _, file := range files {
		list = append(list, file.Value())
	}
	return value.List(list...)
}

func importFiles(list value.Value) (files []organism.FileRef) {
	for item := range list.Items() {
		file, _ := organism.ReadFileRef(item) // Export wrote it
		files = append(files, file)
	}
	return files
}

func exportNumbered[T any](numbered map[int]T, export func(T) value.Value) value.Value {
	var members []value.Member
	for n, item := range numbered {
		members = append(members, member(strconv.Itoa(n), export(item)))
	}
	return value.Object(members...)
}

func importNumbered[T any](object value.Value, read func(value.Value) T) map[int]T {
	numbered := map[int]T{}
	for name, item := range object.Members() {
		n, _ := strconv.Atoi(name) // Export wrote it
		numbered[n] = read(item)
	}
	return numbered
}

// A Performer answers, many at once, the requests that a [Dispatcher] in another
// process hands out for runs of one organism. Its host's store must be the one
// that admitted whatever those runs spawn.
type Performer struct {
	world   world
	spawned sync.Map // from a spawning to its organism
}

type spawning struct {
	cell     *organism.Cell
	manifest string
}

// NewPerformer uses the host's executors, store and finder.
func NewPerformer(o *organism.Organism, host Host) *Performer {
	return &Performer{world: world{Host: host, root: o}}
}

// Import reads what [Request.Export] wrote. The request serves executors: it
// belongs to no machine, so it has no record and no budgets.
func (p *Performer) Import(ctx context.Context, exported value.Value) (*Request, error) {
	cell, err := p.cellAt(ctx, exported.Get("way"))
	if err != nil {
		return nil, err
	}
	text := func(name string) string { return exported.Get(name).TextOrEmpty() }
	number := func(name string) int64 { n, _ := exported.Get(name).Int(); return n }
	r := &Request{
		EffectID: receipt.EffectID{Path: text("path"), Turn: int(number("turn")), Attempt: int(number("attempt")), Call: int(number("call"))},
		Kind:     receipt.Kind(text("kind")), Cell: cell, Body: exported.Get("body"), Data: exported.Get("data"),
		Files: importFiles(exported.Get("files")), LoggedFiles: importNumbered(exported.Get("loggedFiles"), importFiles),
		Replies: importNumbered(exported.Get("replies"), func(reply value.Value) value.Value { return reply }),
		run:     runName{given: text("run")}, IdempotencyKey: text("idempotencyKey"), MaxOutputTokens: number("maxOutputTokens"), Blobs: p.world.Store,
	}
	r.InDoubt, _ = exported.Get("inDoubt").Bool()
	for input := range exported.Get("inputs").Items() {
		r.Inputs = append(r.Inputs, member(input.Get("name").TextOrEmpty(), input.Get("value")))
	}
	switch r.Kind {
	case receipt.KindModel, receipt.KindGate:
		r.Question = cell.Model
	case receipt.KindTool, receipt.KindConfirm:
		if r.Tool = toolOf(cell, r.Body.Get("tool").TextOrEmpty()); r.Tool == nil {
			return nil, errMisplaced
		}
		if r.Confirm = r.Kind == receipt.KindConfirm; r.Confirm {
			r.Question = organism.Confirmation(r.Tool, "")
		} else {
			r.Data = r.Body.Get("inputs")
		}
	}
	return r, nil
}

var errMisplaced = errors.New("the request is not one of this organism's")

func toolOf(cell *organism.Cell, name string) *organism.Tool {
	if cell.Model == nil {
		return cell.Tool
	}
	for _, callee := range cell.Model.Callees {
		if callee.Name == name {
			return callee.Tool
		}
	}
	return nil
}

func (p *Performer) cellAt(ctx context.Context, way value.Value) (cell *organism.Cell, err error) {
	o := p.world.root
	for step := range way.Items() {
		switch rank, isRank := step.Int(); {
		case isRank && o != nil && rank >= 0 && rank < int64(len(o.Cells)):
			if cell, o = &o.Cells[rank], nil; cell.Child != nil {
				o = cell.Child.Organism
			}
		case !isRank && cell != nil && cell.Kind == organism.KindSpawn:
			if o, err = p.spawnedBy(ctx, spawning{cell, step.TextOrEmpty()}); err != nil {
				return nil, err
			}
		default:
			return nil, errMisplaced
		}
	}
	if cell == nil {
		return nil, errMisplaced
	}
	return cell, nil
}

func (p *Performer) spawnedBy(ctx context.Context, s spawning) (*organism.Organism, error) {
	known, _ := p.spawned.Load(s)
	if o, ok := known.(*organism.Organism); ok {
		return o, nil
	}
	manifest, err := p.world.Store.Manifest(ctx, s.manifest)
	if err != nil {
		return nil, err
	}
	o, _, refusal := p.world.root.Spawn(manifest, s.cell.Allow, InStore(ctx, p.world.Store))
	if refusal != nil {
		return nil, fmt.Errorf("the spawned manifest %s does not load from the store: %w", s.manifest, refusal)
	}
	p.spawned.Store(s, o)
	return o, nil
}

// Perform returns what [Dispatcher.Land] takes. A write is awaited even if ctx
// ends. An error says that the store could not be used, which is no answer.
func (p *Performer) Perform(ctx context.Context, r *Request) (Answer, error) {
	switch l := p.world.call(ctx, r); {
	case l.unanswered:
		return normalise(r.Kind, givenUp(l.answer)), nil
	case isStoreFault(r, l.answer):
		return Answer{}, errors.New(l.answer.Error.Message)
	default:
		return normalise(r.Kind, l.answer), nil
	}
}
