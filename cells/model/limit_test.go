package model_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/scheduler"
)

func takesTenSeconds(context.Context, *scheduler.Request) (scheduler.Answer, error) {
	time.Sleep(10 * time.Second)
	return scheduler.Answer{}, nil
}

func TestLimitSpacesCallsOut(t *testing.T) {
	for _, tc := range []struct {
		inFlight  int
		perMinute float64
		wantEnds  []float64
	}{
		{0, 0, []float64{10, 10, 10, 10}},
		{2, 0, []float64{10, 10, 20, 20}},
		{0, 60, []float64{10, 11, 12, 13}},
		{2, 60, []float64{10, 11, 20, 21}},
	} {
		synctest.Test(t, func(t *testing.T) {
			execute, start := model.Limit(takesTenSeconds, tc.inFlight, tc.perMinute), time.Now()
			ends := make([]float64, len(tc.wantEnds))
			var calls sync.WaitGroup
			for i := range ends {
				calls.Go(func() {
					if _, err := execute(t.Context(), nil); err == nil {
						ends[i] = time.Since(start).Seconds()
					}
				})
			}
			calls.Wait()
			if slices.Sort(ends); !slices.Equal(ends, tc.wantEnds) {
				t.Errorf("with %d in flight and %v a minute, calls ended at %v s, want %v", tc.inFlight, tc.perMinute, ends, tc.wantEnds)
			}
		})
	}
}

func TestACallStopsWaitingForItsLimitWhenItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, execute := range []scheduler.Executor{model.Limit(takesTenSeconds, 1, 0), model.Limit(takesTenSeconds, 0, 1)} {
			var first sync.WaitGroup
			first.Go(func() { _, _ = execute(t.Context(), nil) })
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if _, err := execute(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the context's error", err)
			}
			cancel()
			first.Wait()
		}
	})
}
