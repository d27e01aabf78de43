package model_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
)

func TestOnlyTheEndpointSaysWhatIsSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
	for _, w := range wires {
		r := w.replying(t, says("ok"))
		r.endpoint.Headers = map[string]string{"X-Team": "blue"}
		r.ask("output: text")
		r.endpoint.APIKey = ""
		r.ask("output: text")

		var keyed, keyless strings.Builder
		calls := r.wantCalls(2)
		if err := errors.Join(calls[0].Header.Write(&keyed), calls[1].Header.Write(&keyless)); err != nil {
			t.Fatal(err)
		}
		wantInOrder(t, keyed.String(), "test-key", "X-Team: blue")
		wantNone(t, keyed.String(), "ambient")
		wantNone(t, keyless.String(), "ambient", "Authorization", "X-Api-Key")
	}
}

func TestARedirectIsFollowedOnlyOnTheSameServer(t *testing.T) {
	redirect := func(to string) modeltest.Reply {
		return modeltest.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {to}}}
	}
	onEveryWire(t, func(t *testing.T, w wire) {
		elsewhere := w.replying(t, says("ok"))
		r := w.serving(t, func(call modeltest.Call) modeltest.Reply {
			if call.Index == 0 {
				return redirect("/moved" + call.Path)
			}
			return redirect(elsewhere.URL + call.Path)
		})
		wantFailure(t, r.ask("output: text"), organism.ProviderRejected, "307")
		r.wantCalls(2)
		elsewhere.wantCalls(0)
	})
}

func TestProbeFindsWhatIsMissingAndQuotesNoPassword(t *testing.T) {
	onEveryWire(t, func(t *testing.T, w wire) {
		r := w.replying(t)
		if err := r.client().Probe(t.Context()); err != nil {
			t.Error(err)
		}
		r.endpoint.Model = "other"
		wantError(t, r.client().Probe(t.Context()), "other")
		r.wantCalls(0)

		hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defer hangsUp.Close()
		withPassword := strings.Replace(hangsUp.URL, "//", "//alice:hunter2@", 1)
		for baseURL, words := range map[string]string{withPassword: "cannot reach", withPassword + "/%zz": "base URL"} {
			r.endpoint.BaseURL = baseURL
			err := r.client().Probe(t.Context())
			wantError(t, err, words)
			wantNone(t, err.Error(), "alice", "hunter2")
		}
	})
}
