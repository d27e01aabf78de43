// Package modeltest is a loopback server that stands in for a model's provider.
// It speaks the OpenAI and the Anthropic format, streaming or not, as it is asked.
package modeltest

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Model is the only one that a server says it has. It answers for any.
const Model = "test-model"

// Server is a running stand-in.
type Server struct {
	// URL is the base URL for either format, with or without "/v1" after it.
	URL string

	tb     testing.TB
	answer func(Call) Reply

	mu    sync.Mutex
	calls []Call
}

// Start serves until the test ends. answer is called, many at once, for each
// request to a model. Requests for the list of models do not reach it.
func Start(tb testing.TB, answer func(Call) Reply) *Server {
	s := &Server{tb: tb, answer: answer}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// InOrder answers with each reply in turn, and then with the last one.
func InOrder(replies ...Reply) func(Call) Reply {
	return func(call Call) Reply { return replies[min(call.Index, len(replies)-1)] }
}

// Calls returns the requests to a model so far, in the order that they came.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// A format writes a reply as one provider would.
type format interface {
	body(Call, Reply) value.Value
	events(Call, Reply) []event
}

type event struct{ name, data string }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		s.complete(w, r, openAI{})
	case strings.HasSuffix(path, "/v1/messages"):
		s.complete(w, r, anthropic{})
	case strings.HasSuffix(path, "/models"):
		write(w, Reply{Body: `{"data": [{"id": "` + Model + `"}]}`})
	case strings.HasSuffix(path, "/models/"+Model):
		write(w, Reply{Body: `{"id": "` + Model + `"}`})
	default:
		write(w, Failure(http.StatusNotFound, "there is no "+path))
	}
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request, f format) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	call, err := readCall(r, body)
	if err != nil {
		s.tb.Errorf("modeltest: a provider would refuse this request: %v\n%s", err, body)
		write(w, Failure(http.StatusBadRequest, err.Error()))
		return
	}
	s.mu.Lock()
	call.Index = len(s.calls)
	s.calls = append(s.calls, call)
	s.mu.Unlock()

	reply := s.answer(call)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	switch {
	case reply.Status != 0 || reply.Body != "":
		write(w, reply)
	case call.Stream && !reply.Plain:
		stream(w, f.events(call, reply))
	default:
		reply.Body = f.body(call, reply).String()
		write(w, reply)
	}
}

func write(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body) // a client may hang up
}

func stream(w http.ResponseWriter, events []event) {
	var body strings.Builder
	for _, e := range events {
		if e.name != "" {
			body.WriteString("event: " + e.name + "\n")
		}
		body.WriteString("data: " + e.data + "\n\n")
	}
	write(w, Reply{Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: body.String()})
	_ = http.NewResponseController(w).Flush() // so that it is chunked, as a real one is
}
