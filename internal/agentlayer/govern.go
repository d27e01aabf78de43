package agentlayer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Govern returns the organism to run in place of o, and gives host the layer's
// tools. It must come after host has its own. Where no morph has a say, the
// run has no layer and its receipt shows none, as in [Layer.Resume].
func (l *Layer) Govern(o *organism.Organism, host *scheduler.Host, session Session) (*organism.Organism, error) {
	if l == nil || !hasAgents(o) {
		return o, nil
	}
	now, err := l.standing()
	if err != nil {
		return nil, err
	}
	g := &governed{l, now, session}
	var layer *organism.Layer
	switch {
	case now.reaches(session):
		layer, err = organism.NewLayer(true, cellsSignature())
	case session.Desk != nil:
		layer, err = organism.NewLayer(true)
	case now.restrains() || len(now.listing.Morphs) > 0 && host.Tools[toolname.Shell] != nil: // which could approve one
		layer, err = organism.NewLayer(false)
	default:
		g.wrap(host, g.refusing)
		return o, nil
	}
	g.staff(host)
	return o.Under(layer), err
}

// Resume is Govern for a run that has begun, whose organism came from its
// receipt with the layer that it had. If it had none, guards that have come
// since still hold, but cannot ask.
func (l *Layer) Resume(o *organism.Organism, host *scheduler.Host, session Session) error {
	if l == nil || !hasAgents(o) {
		return nil
	}
	now, err := l.standing()
	if err != nil {
		return err
	}
	if g := (&governed{l, now, session}); o.Layer != nil {
		g.staff(host)
	} else {
		g.wrap(host, g.refusing)
	}
	return nil
}

// Enforcer returns what holds a host's agents to the guards, for runs that others
// began. As in a run that began under no layer, those cannot ask, and so deny.
func (l *Layer) Enforcer(session Session) (func(*scheduler.Host), error) {
	if l == nil {
		return func(*scheduler.Host) {}, nil
	}
	now, err := l.standing()
	if err != nil {
		return nil, err
	}
	g := &governed{l, now, session}
	return func(host *scheduler.Host) { g.wrap(host, g.refusing) }, nil
}

// Restrains reports whether the layer would keep an agent of o from any call.
func (l *Layer) Restrains(o *organism.Organism) (bool, error) {
	if l == nil || !hasAgents(o) || o.Signatures().Get("tools").Len() == 0 {
		return false, nil
	}
	now, err := l.standing()
	return err == nil && now.restrains(), err
}

func (s *standing) restrains() bool { return len(s.guarding)+len(s.privacy.hidden) > 0 }

func hasAgents(o *organism.Organism) bool {
	for cell := range o.AllCells() {
		if cell.Kind == organism.KindAgent || cell.Kind == organism.KindSpawn || cell.Model != nil && len(cell.Model.Callees) > 0 {
			return true
		}
	}
	return false
}

// governed is one run under the layer.
type governed struct {
	*Layer
	first   *standing
	session Session
}

func (g *governed) staff(host *scheduler.Host) {
	g.wrap(host, g.screening)
	host.Tools[organism.LayerCheck] = func(_ context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
		answer.Output, err = value.From(g.check(g.callOf(r.Data.Get("tool").TextOrEmpty(), r.Data.Get("inputs"))))
		return answer, err
	}
	host.Tools[organism.LayerBrief] = g.brief
	if host.Tools[cellsTool] == nil {
		host.Tools[cellsTool] = g.cells
	}
}

// wrap puts a wrapper around the calls that models make of a host's tools.
func (g *governed) wrap(host *scheduler.Host, wrapper func(scheduler.Executor) scheduler.Executor) {
	tools := map[string]scheduler.Executor{}
	for name, plain := range host.Tools {
		wrapped := wrapper(plain)
		tools[name] = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			if r.Cell.Model == nil {
				return plain(ctx, r)
			}
			return wrapped(ctx, r)
		}
	}
	host.Tools = tools
	if model := host.Model; model != nil {
		host.Model = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			return model(workspace.WithVeto(ctx, g.veto), r)
		}
	}
}

// veto holds an outside agent's own tools to the guards. Those cannot wait at a
// gate or have their results screened, so it must use ours for that.
func (g *governed) veto(tool, dir, path string) error {
	if now, err := g.standing(); err != nil || tool == workspace.Search && len(now.privacy.hidden) > 0 {
		return errors.New("use " + tool)
	}
	call := Call{Tool: tool, Inputs: value.Object().With("path", value.Text(path)), Root: dir}
	if verdict := g.check(call); verdict.Decision != organism.CallAllowed {
		return errors.New(verdict.Reason)
	}
	return g.keepOff(call)
}

func (g *governed) callOf(tool string, inputs value.Value) Call {
	call := Call{Tool: tool, Inputs: inputs}
	if tree, named := inputs.Get("tree").Text(); named && g.session.Locate != nil {
		call.Root, _ = g.session.Locate(tree) // a tool can do nothing in a tree that is not there
	}
	return call
}

// check also holds a call to the guards that the run began with, or an agent
// could lift them by spoiling their file.
func (g *governed) check(call Call) Verdict {
	now, err := g.standing()
	if err != nil {
		return unreadable(err)
	}
	if now == g.first {
		return now.check(call)
	}
	both := *now
	for _, m := range g.first.guarding {
		if !slices.ContainsFunc(now.listing.Morphs, func(is *morphs.Morph) bool { return is.ID == m.ID && (is.Hidden || hasGuards(is)) }) {
			both.guarding = append(slices.Clip(both.guarding), m)
		}
	}
	return both.check(call)
}

// screening keeps hidden morphs out of a tool's results, and notes where those come from.
func (g *governed) screening(execute scheduler.Executor) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
		call := g.callOf(r.Tool.Name, r.Data)
		if err := g.keepingOff(call, func() { answer, err = execute(ctx, r) }); err != nil {
			return scheduler.Answer{}, err
		}
		if err == nil {
			answer.Output, err = g.Screen(call, answer.Output)
			return answer, err
		}
		said := value.Text(err.Error()) // which may quote what a command printed
		if kept, unscreened := g.Screen(call, said); !kept.Equal(said) {
			err = cmp.Or(unscreened, errors.New(cmp.Or(kept.TextOrEmpty(), "the call failed")))
		}
		return answer, err
	}
}

// refusing is for a run with no layer, which can ask only where the tool does anyway.
func (g *governed) refusing(execute scheduler.Executor) scheduler.Executor {
	execute = g.screening(execute)
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		verdict := g.check(g.callOf(r.Tool.Name, r.Data))
		if verdict.Decision == organism.CallDenied || verdict.Decision == organism.CallAsks && !r.Tool.Confirm {
			return scheduler.Answer{}, errors.New("the call was denied: " + verdict.Reason)
		}
		return execute(ctx, r)
	}
}

func (g *governed) brief(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
	session := g.session
	if session.Prompt == "" {
		var said []byte
		for text := range stringsIn(r.Data) {
			said = append(append(said, text...), '\n')
		}
		session.Prompt = string(said)
	}
	brief, err := g.Brief(ctx, session)
	if err == nil {
		answer.Output, err = value.From(brief)
	}
	return answer, err
}

func (g *governed) cells(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	if action := r.Data.Get("action").TextOrEmpty(); r.InDoubt && (action == "press" || action == "simulate") {
		return scheduler.Answer{}, errors.New("this was interrupted, and may have happened; look before you repeat it")
	}
	result, err := g.Cells(ctx, g.session, r.Data)
	if err != nil {
		return scheduler.Answer{}, err
	}
	outputs := value.Object().With("result", value.Text(result.Text))
	for i, picture := range result.Pictures {
		kept, err := scheduler.KeepFile(ctx, r.Blobs, picture.Name+".png", "image/png", picture.PNG)
		if err != nil {
			return scheduler.Answer{}, err
		}
		outputs = outputs.With(picturePort(i), kept.Value())
	}
	return scheduler.Answer{Output: outputs}, nil
}
