package terminal

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile("testdata/"+name, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/" + name)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s: %v\n%s", name, err, diff)
	}
}

func topics(n int) value.Value {
	return value.MustParse(`{"topics":{"list":[` + strings.Repeat("1,", n-1) + `1]}}`)
}

func load(t testing.TB) *organism.Organism {
	o, err := morphogen.Load("testdata/research.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// research starts a run whose scripted model says a text, and answers a second later.
func research(t *testing.T, items int, says string, host scheduler.Host) (p *Progress, wait func()) {
	host.Prices = receipt.Prices{"m": {Input: organism.Dollar, Output: 5 * organism.Dollar}}
	host.Model = func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		r.Stream(says)
		if time.Sleep(time.Second); r.Path == "search/i1/read" {
			return scheduler.Answer{}, errors.New(says)
		}
		return scheduler.Answer{Output: value.Text("ok"), Executor: "m", Usage: &receipt.Usage{TokensIn: 900, TokensOut: 100}}, nil
	}
	o, ended := load(t), make(chan struct{})
	p = Follow(o, &host)
	watched := host.Model
	host.Model = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		var item time.Duration
		_, _ = fmt.Sscanf(r.Path, "search/i%d", &item)
		time.Sleep(item) // so that calls start in order
		return watched(ctx, r)
	}
	go func() {
		defer close(ended)
		if _, err := scheduler.Run(t.Context(), o, topics(items), host); err != nil {
			t.Error(err)
		}
	}()
	return p, func() { <-ended }
}

func TestTree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, wait := research(t, 12, "The sources agree that the effect is small,\nalthough two of them differ on why.", scheduler.Host{Concurrency: 4})
		var got strings.Builder
		for _, pause := range []time.Duration{500, 2000, 4000} {
			time.Sleep(pause * time.Millisecond)
			for _, size := range [][2]int{{79, 22}, {40, 5}} {
				fmt.Fprintf(&got, "%s\n\n", strings.Join(p.Tree(Palette{}, size[0], size[1]), "\n"))
			}
		}
		wait()
		golden(t, "tree.txt", got.String())
	})
}

func TestLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, wait := research(t, 30, "no\nluck", scheduler.Host{})
		var got strings.Builder
		time.Sleep(time.Second / 2)
		stop := Log(&got, p)
		wait()
		time.Sleep(Heartbeat + 2*logInterval)
		stop()
		golden(t, "log.txt", got.String())
	})
}

func TestTreeFitsItsWindowAndIsInert(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, wait := research(t, 100, strings.Repeat("宽\x1b[2J\x1b]0;x\a\r\n\u202e\xff👩‍🔬", 40), scheduler.Host{})
		for range 30 {
			time.Sleep(time.Second / 2)
			for width := 1; width < 130; width += 16 {
				for _, height := range []int{1, 2, 3, 9, 30} {
					lines := p.Tree(Palette{}, width, height)
					for _, line := range lines {
						if ansi.StringWidth(line) > width || len(lines) > height || strings.ContainsAny(line, "\x1b\a\r\n\u202e") {
							t.Fatalf("at %dx%d, one of %d lines is %q", width, height, len(lines), line)
						}
					}
				}
			}
		}
		wait()
	})
}

func TestARunThatStartsOverIsCountedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, wait := research(t, 3, "", scheduler.Host{Budgets: value.MustParse(`{"maxSteps":12}`)})
		if wait(); p.done == 0 || p.done > 12 {
			t.Errorf("%d cells are done in 12 steps", p.done)
		}
	})
}

func TestNoColor(t *testing.T) {
	for setting, want := range map[string]string{"": "\x1b[31mx\x1b[m", "1": "x", "yes": "x"} {
		if t.Setenv("NO_COLOR", setting); UsersPalette().Paint(Bad, "x") != want {
			t.Errorf("NO_COLOR=%s: %q", setting, UsersPalette().Paint(Bad, "x"))
		}
	}
}

// BenchmarkTree draws a run of 100,000 cells when it is half done.
func BenchmarkTree(b *testing.B) {
	var p *Progress
	var calls atomic.Int32
	o, host := load(b), scheduler.Host{Concurrency: 1}
	host.Model = func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		if calls.Add(1) == 25_000 {
			for b.Loop() {
				p.Tree(Palette{true, true}, 140, 30)
			}
		}
		return scheduler.Answer{Output: value.Text("ok")}, nil
	}
	p = Follow(o, &host)
	if _, err := scheduler.Run(b.Context(), o, topics(50_000), host); err != nil {
		b.Fatal(err)
	}
}
