package studio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/store"
)

// maxForm bounds a request: a few files at their ceiling.
const maxForm = 4 * organism.MaxFileSize

// Handle adds a handler of any kind, behind the guard.
func (s *Server) Handle(pattern string, handler http.Handler) { s.mux.Handle(pattern, handler) }

// Page adds a page, at a pattern of [http.ServeMux] that has no method.
func (s *Server) Page(pattern string, render func(*http.Request) (ui.Page, error)) {
	s.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		seen := s.changes.count() // before reading, so that no change can fall between
		page, err := render(r)
		status := http.StatusOK
		if to, ok := errors.AsType[Redirect](err); ok {
			http.Redirect(w, r, string(to), http.StatusSeeOther)
			return
		} else if err != nil {
			page, status = ErrorPage(err)
		}
		s.send(w, r, status, page, seen)
	})
}

// Action adds what a [ui.Form] posts to. act returns the page to go to next, or
// an error to show in the form.
func (s *Server) Action(pattern string, act func(*http.Request) (next string, err error)) {
	s.mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) {
		var next string
		err := ParseForm(w, r)
		if err == nil {
			next, err = act(r)
		}
		switch {
		case r.Header.Get("Accept") == "application/json":
			reply(w, next, err)
		case err != nil:
			page := troublePage("That did not work", err)
			s.send(w, r, http.StatusUnprocessableEntity, page, s.changes.count())
		default:
			http.Redirect(w, r, next, http.StatusSeeOther)
		}
	})
}

// ParseForm reads a posted form, within its ceiling.
func ParseForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	err := r.ParseMultipartForm(organism.MaxFileSize)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the form is over the ceiling of %d MiB", maxForm>>20)
	} else if errors.Is(err, http.ErrNotMultipart) {
		return nil // then it was read as a plain form
	}
	return err
}

// reply answers the studio's script. To that a refusal is an ordinary answer.
func reply(w http.ResponseWriter, next string, err error) {
	var body struct {
		Next    string `json:"next,omitzero"`
		Message string `json:"message,omitzero"`
		Field   string `json:"field,omitzero"`
	}
	if err == nil {
		body.Next = next
	} else {
		refusal, _ := errors.AsType[fieldError](err)
		body.Message, body.Field = view.Inert(ui.Sentence(err.Error())), refusal.field
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body, jsontext.AllowInvalidUTF8(true)) // the browser may be gone
}

func (s *Server) send(w http.ResponseWriter, r *http.Request, status int, page ui.Page, seen uint64) {
	s.visited.Store(true)
	for _, asset := range page.AllAssets() {
		s.assets.Store(asset.URL(), asset)
	}
	shell := ui.Shell{Sections: s.sections, Project: filepath.Base(s.Folder), Seen: seen, Handover: []string{s.guard.mark, s.guard.next.Sign, s.guard.next.Pass}}
	if s.theme != nil {
		shell.Theme = s.theme(r.Context())
	}
	if scheme, err := r.Cookie("morphogen-theme"); err == nil && !shell.Theme.Fixed {
		shell.Theme.Scheme = scheme.Value
	}
	if page.App && !page.Confined {
		w.Header().Set("Content-Security-Policy", appPolicy)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = page.Write(w, shell) // the browser may be gone
}

// serveAsset knows each asset from the first page that named it.
func (s *Server) serveAsset(w http.ResponseWriter, r *http.Request) {
	found, _ := s.assets.Load(r.URL.Path)
	asset, ok := found.(ui.Asset)
	if !ok {
		http.NotFound(w, r)
		return
	}
	kind := "text/javascript"
	if asset.IsStyle() {
		kind = "text/css"
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable") // the host's name is new at each start
	_, _ = io.WriteString(w, asset.Text)
}

// Redirect is the error by which a page sends the browser to another.
type Redirect string

func (r Redirect) Error() string { return "see " + string(r) }

// NotFound is the error, with its message, for a page of something that is not there.
type NotFound string

func (n NotFound) Error() string { return string(n) }

// A fieldError is the fault of one field of a form.
type fieldError struct {
	field string
	error
}

// ErrorPage returns the page that tells of an error, and its status.
func ErrorPage(err error) (_ ui.Page, status int) {
	if _, missing := errors.AsType[NotFound](err); missing || errors.Is(err, store.ErrNoRun) || errors.Is(err, fs.ErrNotExist) {
		return troublePage("Not found", err), http.StatusNotFound
	}
	page := troublePage("This page cannot be shown", err)
	page.Live = []ui.Topic{ui.StoreChanges} // the fault may pass
	return page, http.StatusInternalServerError
}

func troublePage(title string, err error) ui.Page {
	return ui.Page{Title: title, Body: ui.Card("", ui.Empty("circle-alert", title,
		h.P(ui.Text(ui.Sentence(err.Error()))),
		ui.LinkButton(ui.Plain, "", "Go to the runs", "/runs"),
	))}
}
