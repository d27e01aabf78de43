package model_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/waittest"
	"github.com/morphogen-go/morphogen/organism"
)

func TestMain(m *testing.M) {
	waittest.Overlap(8)
	m.Run()
}

func busy(header, wait string) modeltest.Reply {
	reply := modeltest.Failure(http.StatusTooManyRequests, "Slow down.")
	reply.Header = http.Header{header: {wait}}
	return reply
}

func TestAWaitThatAProviderAsksForIsHonoured(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		retryAfter func() string
		least      time.Duration
	}{
		"seconds": {func() string { return "2" }, 2 * time.Second},
		"a date":  {func() string { return time.Now().Add(2 * time.Second).UTC().Format(http.TimeFormat) }, time.Second},
		"junk":    {func() string { return "soon" }, 300 * time.Millisecond},
	} {
		for _, w := range []wire{openAIPlain, anthropicStreamed} {
			t.Run(w.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				r := w.replying(t, busy("Retry-After", tc.retryAfter()), says("ok"))
				wantOutput(t, r.ask("output: text"), `"ok"`)
				calls := r.wantCalls(2)
				if waited := calls[1].At.Sub(calls[0].At); waited < tc.least-100*time.Millisecond {
					t.Errorf("waited %v, want %v or more", waited, tc.least)
				}
			})
		}
	}
}

func TestAWaitCanBeCutShortAndHoldsBackOtherCalls(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t, busy("Retry-After", "100"), says("ok"))
		r.host.Model = r.client().Execute
		for range 2 {
			wantFailure(t, r.ask("output: text, budget: {maxEffectMs: 400}"), organism.BudgetExhausted, "maxEffectMs")
		}
		r.wantCalls(1)
	})
}

func TestWhatNoWaitWillMendStopsAtOnce(t *testing.T) {
	tooMany := func(body string) modeltest.Reply {
		return modeltest.Reply{Status: http.StatusTooManyRequests, Body: body}
	}
	onEveryWire(t, func(t *testing.T, w wire) {
		for words, reply := range map[string]modeltest.Reply{
			"wait of 168h": busy("Retry-After", "604800"),
			"No credit.":   tooMany(`{"error": {"type": "insufficient_quota", "message": "No credit."}}`),
			"Monthly cap.": tooMany(`{"error": {"message": "Monthly cap.", "details": {"error_code": "enforced_spend_limit_reached"}}}`),
			"Bad key.":     modeltest.Failure(http.StatusUnauthorized, "Bad key."),
			"No model.":    {Status: http.StatusNotFound, Body: `{"error": "No model."}`},
			"end in /v1":   {Status: http.StatusNotFound, Body: "404 page not found"},
			"<p>Bad ?":     {Status: http.StatusBadRequest, Body: "<p>Bad\n\xff"},
		} {
			r := w.replying(t, reply)
			wantFailure(t, r.ask("output: text, retry: {attempts: 3}"), organism.ProviderRejected, words)
			r.wantCalls(1)
		}
	})
}

func TestAFaultThatLastsFailsAfterFourTries(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		overloaded := busy("Retry-After-Ms", "1")
		overloaded.Status = 529
		r := w.replying(t, overloaded)
		wantFailure(t, r.ask("output: text"), organism.ProviderError, "529", "Slow down.")
		r.wantCalls(4)
	})
}
