package scheduler_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// dispatch plays a cluster: requests travel as text, land in any order, and each
// few answers a new dispatcher takes over. If lossy, some never come back.
func dispatch(t *testing.T, o *organism.Organism, seed uint64, concurrency int, lossy bool) (r *receipt.Receipt, sent map[receipt.EffectID]int) {
	t.Helper()
	sent, rolls := map[receipt.EffectID]int{}, rand.New(rand.NewPCG(seed, 1))
	synctest.Test(t, func(t *testing.T) {
		var out []*scheduler.Request
		world := func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			i := slices.IndexFunc(out, func(own *scheduler.Request) bool { return own.EffectID == r.EffectID })
			if own := out[i]; !r.Body.Equal(own.Body) || !r.Data.Equal(own.Data) || r.Cell.ID != own.Cell.ID || r.MaxOutputTokens != own.MaxOutputTokens {
				t.Errorf("seed %d: %s changed on its way", seed, r.EffectID)
			}
			return randomWorld{seed: seed}.answer(ctx, out[i])
		}
		host := randomHost(world, new(scheduler.Memory), concurrency)
		performer := scheduler.NewPerformer(o, host)
		var journal []receipt.Effect
		for ended := false; !ended; {
			d, err := scheduler.NewDispatcher(o, randomArgs, host, journal)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			for steps := 1 + rolls.IntN(12); steps > 0 || len(out) > 0; steps-- {
				if steps > 0 {
					out = append(out, d.Next()...)
				}
				if ended = len(out) == 0; ended {
					break
				}
				i := rolls.IntN(len(out))
				request := out[i]
				switch fate := rolls.IntN(10); {
				case fate == 0:
					d.Return(request)
				case fate == 1 && lossy && request.Kind != receipt.KindSlotWrite:
					sent[request.EffectID]++
					d.Lose(request)
				default:
					sent[request.EffectID]++
					d.Land(request, perform(t, performer, request))
				}
				out = slices.Delete(out, i, i+1)
			}
			text := receipt.EncodeEffects(append(journal, d.Entries()...))
			if journal, err = receipt.ParseEffects(text); err != nil {
				t.Fatal(err)
			}
		}
		var err error
		if r, err = scheduler.Rebuild(o, scheduler.Header(o, randomArgs, scheduler.Options{Prices: randomPrices}), journal); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	})
	return r, sent
}

func perform(t *testing.T, p *scheduler.Performer, request *scheduler.Request) scheduler.Answer {
	t.Helper()
	imported, err := p.Import(t.Context(), value.MustParse(request.Export().String()))
	if err != nil {
		t.Fatal(err)
	}
	answer, err := p.Perform(t.Context(), imported)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestADispatcherGivesTheReceiptOfRun(t *testing.T) {
	t.Parallel()
	for seed := range *seeds / 2 {
		o := randomOrganism(t, seed, true)
		got, _ := dispatch(t, o, seed, 1, false)
		if want := (randomWorld{seed: seed}).run(t, o, 1, 0); got.Digest != want.Digest {
			t.Fatalf("seed %d: %+v", seed, receipt.Diff(want, got))
		}
	}
}

func TestLostRequestsRepeatNoWriteAndStillVerify(t *testing.T) {
	t.Parallel()
	doubts := 0
	for seed := range *seeds / 2 {
		r, sent := dispatch(t, randomOrganism(t, seed, true), seed, 16, true)
		if result, err := morphogen.Verify(r.Bytes()); err != nil || !result.OK {
			t.Fatalf("seed %d: %v %v\n%s", seed, err, result.Divergence, r.Bytes())
		}
		for _, e := range r.Effects {
			if e.Kind == receipt.KindTool && e.Status == receipt.StatusWaiting && e.Sent {
				if doubts++; sent[e.EffectID] != 1 {
					t.Fatalf("seed %d: the write at %s went out %d times", seed, e.EffectID, sent[e.EffectID])
				}
			}
		}
	}
	if doubts == 0 {
		t.Error("no write was ever in doubt")
	}
}
