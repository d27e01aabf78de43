package runpage

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// sourceOf runs a manifest with a model that gives one answer, but fails the cell "broken".
func sourceOf(t *testing.T, manifest, answer string) Source {
	t.Helper()
	o, err := morphogen.Parse([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	says := func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if r.Path == "broken" {
			return scheduler.Answer{}, errors.New("the model is down")
		}
		return scheduler.Answer{Output: value.Text(answer)}, nil
	}
	r, err := scheduler.Run(t.Context(), o, value.Value{}, scheduler.Host{Model: says, Gate: says, Concurrency: 1})
	if err != nil {
		t.Fatal(err)
	}
	return Source{Receipt: r}
}

func agents(n int) string {
	var manifest strings.Builder
	manifest.WriteString("budgets: {maxAgentCalls: 1000, maxWork: 100000000}\ncells:\n")
	for i := range n {
		fmt.Fprintf(&manifest, "  - {id: c%d, kind: agent, prompt: p, output: text}\n", i)
	}
	return manifest.String() + `
  - {id: broken, kind: agent, prompt: p, output: text}
  - {id: late, kind: fn, fn: echo.v1, with: {value: broken.out}}`
}

func TestAFileKeepsToItsBoundAndHoldsTheFailure(t *testing.T) {
	r := New(sourceOf(t, agents(100), strings.Repeat("word ", 2000)))
	for _, most := range []int{mostUnpacked, 400 << 10} {
		archive, leftOut, err := r.archive(most, mostPacked)
		if err != nil {
			t.Fatal(err)
		}
		var parts map[string]string
		unpacked, err := gzip.NewReader(bytes.NewReader(archive))
		if err != nil || json.UnmarshalRead(unpacked, &parts) != nil {
			t.Fatal("the archive does not unpack", err)
		}
		size := 0
		for _, part := range parts {
			size += len(part)
		}
		if size > most || len(parts)+leftOut != len(r.partKeys()) || (leftOut == 0) != (most == mostUnpacked) {
			t.Errorf("within %d bytes: %d parts of %d bytes, and %d left out", most, len(parts), size, leftOut)
		}
		if !strings.Contains(parts["cell:broken"], "the model is down") {
			t.Errorf("within %d bytes, the cell at fault is %q", most, parts["cell:broken"])
		}
	}
}

func TestEveryPartOfTheFrozenReceiptsRenders(t *testing.T) {
	paths, _ := filepath.Glob("../../../testdata/frozen/*.receipt.json")
	if len(paths) == 0 {
		t.Fatal("no receipts")
	}
	for _, path := range paths {
		recorded, err := receipt.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		r := New(Source{Receipt: recorded})
		if leftOut, err := r.WriteFile(io.Discard); err != nil || leftOut > 0 || r.Unverified() != nil {
			t.Errorf("%s: %v, %v, and %d parts left out", path, err, r.Unverified(), leftOut)
		}
		for _, cell := range r.view.Cells {
			if course := r.playback.Of(cell); course.From == 0 || cell.Status == receipt.StatusCommitted && course.To < course.From {
				t.Errorf("%s: %s is %s, and has the steps %d to %d", path, cell.Path, cell.Status, course.From, course.To)
			}
		}
	}
}

func TestParts(t *testing.T) {
	const manifest = `
budgets: {maxWork: 100000000}
cells:
  - {id: long, kind: agent, prompt: p, output: text}
  - {id: reader, kind: agent, prompt: p, with: {text: long.out}, output: text}
  - {id: broken, kind: agent, prompt: p, output: text, after: [reader]}
  - {id: late, kind: fn, fn: echo.v1, with: {value: broken.out}}`
	r := New(sourceOf(t, manifest, strings.Repeat("word ", 2000)+"end"))
	r.view = view.ReplayWithin(r.Receipt, 0) // as if other cells had taken all the room
	for key, want := range map[string]string{
		"cell:reader":       "word end",
		"call:reader":       "input text",
		"cell:late":         "It comes after broken, which failed.",
		"cell:gone":         "This run has no such cell.",
		"call:reader#turn1": ErrNoPart.Error(),
		"sheet:reader":      ErrNoPart.Error(),
		"":                  ErrNoPart.Error(),
	} {
		if got, err := r.Part(key); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s lacks %q: %.300s, %v", key, want, got, err)
		}
	}
}

func TestANightAtAGateLeavesRoomForTheRest(t *testing.T) {
	source := sourceOf(t, `
cells:
  - {id: draft, kind: agent, prompt: p, output: text}
  - {id: gate, kind: gate, prompt: p, after: [draft], output: {kind: choice, labels: [go]}}
  - {id: send, kind: agent, prompt: p, after: [gate], output: text}`, "go")
	const night = 8 * time.Hour
	start := time.Unix(0, 0)
	span := func(from, to time.Duration) store.Span {
		return store.Span{Asked: start.Add(from), Answered: start.Add(to)}
	}
	source.Stored.Started, source.Times = start, map[receipt.EffectID]store.Span{
		{Path: "draft"}: span(0, 2*time.Second), {Path: "gate"}: span(2*time.Second, night), {Path: "send"}: span(night, night+2*time.Second),
	}
	s := New(source).scale
	for at, place := range map[time.Duration]float64{0: 0, time.Second: 20, 2 * time.Second: 40, night: 60, night + 2*time.Second: 100} {
		if s.place(at) != place || s.time(place).Round(time.Second) != at {
			t.Errorf("%v is at %v%%, and %v%% is at %v", at, s.place(at), place, s.time(place))
		}
	}
}

func TestContrasted(t *testing.T) {
	for _, c := range [][3]string{
		{"the quick fox", "the quiet fox", "the <mark>quick</mark> fox"},
		{"ab", "abab", "<mark>ab</mark>"},
		{strings.Repeat("é", 40), strings.Repeat("é", 20) + "è" + strings.Repeat("é", 19), strings.Repeat("é", 20) + "<mark>é</mark>" + strings.Repeat("é", 19)},
		{strings.Repeat("x ", 200) + "<a>", strings.Repeat("x ", 200) + "<b>", "…" + strings.Repeat("x ", 150) + "<mark>&lt;a&gt;</mark>"},
	} {
		var got strings.Builder
		if err := contrasted(c[0], c[1]).Render(&got); err != nil || got.String() != c[2] {
			t.Errorf("%q beside %q is %s", c[0], c[1], &got)
		}
	}
}
