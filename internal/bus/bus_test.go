package bus_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
)

func TestASlowListenerHoldsUpNobody(t *testing.T) {
	t.Parallel()
	var b bus.Bus
	var heard []int
	release := make(chan struct{})
	cancel := b.Subscribe(func(e bus.Event) {
		<-release
		if heard = append(heard, e.Count); e.Count == 1 {
			b.Publish(bus.Event{Facts: bus.Facts{Count: 4}})
		}
	})
	for i := range 3 {
		b.Publish(bus.Event{Facts: bus.Facts{Count: i + 1}})
	}
	close(release)
	b.Drain()
	cancel()
	b.Publish(bus.Event{})
	if b.Drain(); !slices.Equal(heard, []int{1, 2, 3, 4}) {
		t.Errorf("it heard %v", heard)
	}
}

func TestValues(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		event bus.Event
		want  map[string]string
	}{
		{
			bus.Event{Kind: bus.TurnDone, Tab: "A", Facts: bus.Facts{Duration: 61400 * time.Millisecond, Steps: 2}},
			map[string]string{"tab": "A", "duration": "1m1s", "files": "0", "tools": "0", "steps": "2"},
		},
		{bus.Event{Kind: bus.ToolDone, Facts: bus.Facts{Tool: "shell"}}, map[string]string{"tab": "", "tool": "shell", "ok": "false"}},
		{bus.Event{Kind: bus.FilesChanged, Facts: bus.Facts{Paths: []string{"a", "b"}, Count: 2}}, map[string]string{"tab": "", "path": "a", "count": "2"}},
	} {
		if got := c.event.Values(); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.event.Kind, got, c.want)
		}
	}
}
