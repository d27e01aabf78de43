package viewframe

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Routes adds the frames' documents, and what the page asks on their behalf. No
// frame can ask for itself: it has no network, and the studio refuses its origin.
func (f *Frames) Routes(s *studio.Server) {
	s.Handle("GET /frames/{morph}/view", http.HandlerFunc(f.serveView))
	s.Handle("GET /frames/{morph}/page", http.HandlerFunc(f.servePage))
	s.Handle("GET /frames/{morph}/app", http.HandlerFunc(f.serveApp))
	s.Handle("GET /frames/{morph}/events", http.HandlerFunc(f.serveEvents))
	s.Handle("POST /frames/{morph}/mcp", answerer(f.askServer))

	forViews := func(what string, answer answerer) {
		s.Handle("POST /frames/{morph}/"+what, answerer(func(ctx context.Context, morph string, q question) (value.Value, error) {
			if _, err := f.permitted(morph, true); err != nil {
				return value.Value{}, err
			}
			return answer(ctx, morph, q)
		}))
	}
	forViews("read", func(ctx context.Context, _ string, q question) (value.Value, error) {
		return f.config.Engine.Query(ctx, q.Name, q.Args)
	})
	forViews("check", func(ctx context.Context, _ string, q question) (value.Value, error) {
		deed, err := f.config.Engine.Describe(ctx, q.Name, q.Args)
		return value.Text(deed), err
	})
	forViews("act", func(ctx context.Context, _ string, q question) (value.Value, error) {
		return f.config.Engine.Act(ctx, q.Name, q.Args)
	})
	forViews("report", func(ctx context.Context, morph string, q question) (value.Value, error) {
		return value.Null(), f.config.Report(ctx, morph, q.Name, q.Fault)
	})
	forViews("icon", f.icon)
}

type question struct {
	Name  string      `json:"name"`
	Args  value.Value `json:"args"`
	Src   string      `json:"src"`
	Fault string      `json:"fault"`
}

// An answerer serves a Result of protocol.d.ts.
type answerer func(ctx context.Context, morph string, q question) (value.Value, error)

func (answer answerer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const maxQuestion = 1 << 20
	var q question
	result := struct {
		Status string      `json:"status"`
		Data   value.Value `json:"data,omitzero"`
		Error  string      `json:"error,omitzero"`
	}{Status: "ok"}
	err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxQuestion), &q)
	if err == nil {
		result.Data, err = answer(r.Context(), r.PathValue("morph"), q)
	}
	if err != nil {
		result.Status, result.Data, result.Error = "error", value.Value{}, err.Error()
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, result, jsontext.AllowInvalidUTF8(true)) // the browser may be gone
}

func (f *Frames) icon(_ context.Context, _ string, q question) (value.Value, error) {
	icon := f.config.Icon(q.Name)
	if icon == nil {
		return value.Value{}, errors.New("there is no such icon")
	}
	var svg strings.Builder
	err := icon.Render(&svg)
	return value.Text(svg.String()), err
}

// serveEvents sends a view's page the events that its morph may hear.
func (f *Frames) serveEvents(w http.ResponseWriter, r *http.Request) {
	const patience = 10 * time.Second
	morph := r.PathValue("morph")
	if _, err := f.permitted(morph, true); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has said why
	}
	defer func() { _ = conn.CloseNow() }()
	open := conn.CloseRead(r.Context())
	defer f.config.Bus.Subscribe(func(e bus.Event) {
		if e.Kind.ViewEvent() == "" || e.Morph != "" && e.Morph != morph {
			return
		}
		message := forScript(struct {
			Name  string    `json:"name"`
			Event bus.Event `json:"event"`
		}{e.Kind.ViewEvent(), e})
		ctx, cancel := context.WithTimeout(open, patience)
		defer cancel()
		_ = conn.Write(ctx, websocket.MessageText, []byte(message)) // which closes the socket if it fails
	})()
	<-open.Done()
}
