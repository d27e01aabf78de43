package morphs

import (
	"context"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// An eventWorld answers the effects of one event, one at a time. It holds the
// writes to slots back, so that they commit with the receipt or not at all.
type eventWorld struct {
	scheduler.Memory // for all but slots, of which no morph has any use
	session          *session
	morph            *Morph
	input            input

	writes    []store.Slot
	wroteBack bool
	tree      value.Value
	outdated  bool  // the reading is of a source that the state has since changed
	broken    error // the store could not be read
}

// pulseKey starts the keys under which a morph's slot has its rows.
const pulseKey = "pulse/"

func (w *eventWorld) Slot(ctx context.Context, name, key string) (value.Value, error) {
	s := w.session
	for _, written := range slices.Backward(w.writes) {
		if written.Key == key {
			return written.Value, nil
		}
	}
	if v, rehearsed := s.rehearsed[key]; rehearsed {
		return v, nil
	}
	known, wasRead := s.kept[key]
	v, err := s.Store.SlotAgain(ctx, name, key, known)
	if err != nil {
		w.broken = err
		return v, err
	}
	if pulse, isPulse := strings.CutPrefix(key, pulseKey); isPulse && wasRead && !v.Equal(known) {
		s.feed.overtake(pulse)
	}
	s.kept[key] = v
	return v, nil
}

func (w *eventWorld) SetSlot(_ context.Context, name, key string, v value.Value) error {
	w.writes = append(w.writes, store.Slot{Name: name, Key: key, Value: v})
	return nil
}

func (w *eventWorld) committed() {
	for _, written := range w.writes {
		w.session.kept[written.Key] = written.Value
	}
	if w.input.event.Type == viewtree.Fetched && !w.input.followed {
		w.session.feed.overtake(w.input.event.Name)
	}
}

func (w *eventWorld) changedWorld() bool { return w.wroteBack || len(w.writes) > 0 }

// changedState reports whether the event wrote what no fetch could bring back.
func (w *eventWorld) changedState() bool {
	return w.wroteBack || slices.ContainsFunc(w.writes, func(written store.Slot) bool { return !strings.HasPrefix(written.Key, pulseKey) })
}

func (w *eventWorld) tools() map[string]scheduler.Executor {
	tools := w.session.requestTools(w.morph)
	tools[compile.ToolFetch] = tool(w.fetch)
	tools[compile.ToolWriteBack] = tool(w.writeBack)
	tools[compile.ToolShow] = func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		w.tree = r.Data.Get("tree")
		return scheduler.Answer{Output: value.Object()}, nil
	}
	return tools
}

// fetch answers at once with what has been read, so that no event waits for the network.
func (w *eventWorld) fetch(_ context.Context, source viewtree.Source) (value.Value, error) {
	w.outdated = !sameSource(source, w.input.source)
	reading := w.input.reading
	answer := value.Object().With("status", value.Text(reading.Status)).With("body", reading.Body)
	if reading.Error != "" {
		answer = answer.With("error", value.Text(reading.Error))
	}
	return answer, nil
}

func (w *eventWorld) writeBack(ctx context.Context, b viewtree.WriteBack) (value.Value, error) {
	if !w.morph.IsLive() {
		return value.Object(), nil
	}
	if veto := workspace.VetoIn(ctx); veto != nil { // an agent has moved the card
		if err := veto(workspace.Edit, w.session.Catalog.folders.Project, b.Path); err != nil {
			return value.Value{}, err
		}
	}
	w.wroteBack = true
	return value.Object(), w.session.Feeds.Write(w.morph.permit(), b.Within, b.Path, b.Field, b.Value)
}

// requestTools returns the tools that every organism of a morph may use.
func (r *Runtime) requestTools(m *Morph) map[string]scheduler.Executor {
	return map[string]scheduler.Executor{
		compile.ToolClock: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: compile.Clock(r.Catalog.now())}, nil
		},
		compile.ToolShuffle: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: compile.Shuffle()}, nil
		},
		compile.ToolCall: tool(func(ctx context.Context, call viewtree.Request) (value.Value, error) {
			response, err := r.Feeds.Call(ctx, m.permit(), feed.Request{Method: call.Method, URL: call.URL, Headers: call.Headers, Body: call.Body})
			return value.Object().With("status", value.Int(response.Status)), err
		}),
	}
}

// tool makes an executor of a function from a tool's typed inputs to its outputs.
func tool[In any](execute func(context.Context, In) (value.Value, error)) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (answer scheduler.Answer, err error) {
		in, err := value.To[In](r.Data)
		if err == nil {
			answer.Output, err = execute(ctx, in)
		}
		if err != nil {
			return scheduler.Answer{}, err
		}
		return answer, nil
	}
}
