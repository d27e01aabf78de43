package studio

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// maxShownText is the largest text file that is shown, and not only offered.
const maxShownText = 1 << 20

// subjectOf shows in full what a person is asked about.
func (s *Server) subjectOf(ctx context.Context, r *scheduler.Request) g.Node {
	var warning g.Node
	inputs, inForm := r.Data, ""
	seen := r.Body.Get("context")
	if r.Question == nil {
		warning = ui.Notice(ui.Warn, g.Text("This call of "), h.Code(ui.Text(r.Tool.Name)),
			g.Text(" went out, and its answer was lost in a crash. Find out whether it happened. It is not sent again on a guess."))
	} else if inputs = seen.Get("inputs"); len(r.Question.Output.Labels) == 0 && inputs.Len() > 1 {
		inForm = r.Question.Prefill
	}
	var parts g.Group
	add := func(name string, content g.Node) {
		parts = append(parts, h.Section(h.Class("input"), h.H2(ui.Text(name)), content))
	}
	for name, v := range inputs.Members() {
		if name != inForm {
			add(name, s.exhibit(ctx, v))
		}
	}
	for _, key := range []string{"note", "cells"} {
		if v := seen.Get(key); !v.IsZero() {
			add("("+key+")", ui.Value(v))
		}
	}
	return g.Group{warning, ui.Card("", parts, g.If(len(parts) == 0, h.P(h.Class("muted"), g.Text("It has no inputs to show."))))}
}

// exhibit shows files as what they are, and a flat object as a table.
func (s *Server) exhibit(ctx context.Context, v value.Value) g.Node {
	port := organism.Port{Type: organism.File, Many: v.Kind() == value.KindList}
	if files := port.Files(v); len(files) > 0 && (!port.Many || len(files) == v.Len()) {
		return g.Map(files, func(f organism.FileRef) g.Node { return s.fileView(ctx, f) })
	}
	var rows g.Group
	for name, member := range v.Members() {
		if member.Kind() == value.KindObject || member.Kind() == value.KindList {
			return ui.Value(v)
		}
		rows = append(rows, h.Dt(ui.Text(name)), h.Dd(g.If(member.Kind() != value.KindText, h.Class("mono")), ui.Text(plainly(member))))
	}
	if len(rows) == 0 {
		return ui.Value(v)
	}
	return h.Dl(h.Class("pairs"), rows)
}

func (s *Server) fileView(ctx context.Context, f organism.FileRef) g.Node {
	data, err := s.Store.Blob(ctx, f.Digest)
	if err != nil {
		return g.Group{ui.Value(f.Value()), ui.Notice(ui.Warn, ui.Text(ui.Sentence(err.Error())))}
	}
	address := "/files/" + f.Digest.String() + "?" + url.Values{"name": {f.Name}}.Encode()
	var content g.Node
	switch kind := shownType(data); {
	case strings.HasPrefix(kind, "image/"):
		content = h.Img(h.Class("exhibit"), h.Src(address), h.Alt(f.Name))
	case kind == "application/pdf":
		content = h.IFrame(h.Class("exhibit"), h.Src(address+"#navpanes=0&view=FitH"), h.Title(f.Name))
	case len(data) <= maxShownText && utf8.Valid(data):
		content = ui.Code(string(data))
	}
	return g.Group{content, h.Div(h.Class("row small"), h.A(h.Href(address), g.Attr("download"), ui.Icon("download"), ui.Text(" "+f.Name)),
		h.Span(h.Class("muted"), g.Text(humanize.Bytes(uint64(len(data))))))}
}

// shownType returns the type of a file that a browser can show without running
// any of it as a page, or else "". It goes by the bytes, since anyone may have named it.
func shownType(data []byte) string {
	kind := http.DetectContentType(data)
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}, kind) {
		return kind
	}
	return ""
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	digest, _ := value.ParseDigest(r.PathValue("digest")) // the store has no file under the zero digest
	data, err := s.Store.Blob(r.Context(), digest)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	kind, disposition := shownType(data), "inline"
	if kind == "" {
		kind, disposition = "application/octet-stream", "attachment"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": r.FormValue("name")}))
	w.Header().Set("Content-Security-Policy", "script-src 'none'; frame-ancestors 'self'")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}
