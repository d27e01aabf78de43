package chat_test

import (
	"slices"
	"testing"

	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestWhatEachModeMayDoUnasked(t *testing.T) {
	t.Parallel()
	shapes := []chat.Shape{{Kind: chat.Turn}, {Kind: chat.Team}, {Kind: chat.Goal}, {Kind: chat.Goal, Team: true}, {Kind: chat.Review}, {Kind: chat.Compaction}}
	for _, mode := range chat.Modes() {
		for _, shape := range shapes {
			shape.Mode = mode
			o, err := shape.Load()
			if err != nil {
				t.Fatalf("%+v: %v", shape, err)
			}
			if !chat.IsOurs(o.Manifest.Value) {
				t.Errorf("%+v has a foreign key", shape)
			}
			var asked, unasked []string
			for name, tool := range o.Signatures().Get("tools").Members() {
				switch {
				case tool.Get("effect").Equal(value.Text(organism.Read)) || name == chat.TaskList:
				case tool.Get("confirm").IsZero():
					unasked = append(unasked, name)
				default:
					asked = append(asked, name)
				}
			}
			wantAsked, wantUnasked := []string{"shell", "workspace.delete", "workspace.edit", "workspace.write"}, []string(nil)
			switch {
			case mode == chat.Plan || shape.Kind == chat.Review || shape.Kind == chat.Compaction:
				wantAsked = nil
			case mode == chat.Auto:
				wantAsked, wantUnasked = wantAsked[:1], wantAsked[1:]
			}
			if !slices.Equal(asked, wantAsked) || !slices.Equal(unasked, wantUnasked) {
				t.Errorf("%+v asks before %v, and not before %v", shape, asked, unasked)
			}
		}
	}
}

func TestSeatOf(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]chat.Seat{
		"agent":                          {},
		"reviewer":                       {Reviewer: true},
		"workers/i11/agent":              {Worker: 12},
		"goal/r2/reviewer/changes":       {Round: 3, Reviewer: true},
		"goal/r0/coder/workers/i1/agent": {Round: 1, Worker: 2},
	} {
		if got := chat.SeatOf(path); got != want {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
}
