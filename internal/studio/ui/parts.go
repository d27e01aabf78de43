package ui

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/zeebo/blake3"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Vars sets custom properties of an element, given as names and values in turn. The
// security policy allows no style attribute, so a script applies them.
func Vars(pairs ...string) g.Node {
	if len(pairs) == 0 {
		return nil
	}
	text, _ := json.Marshal(pairs) // which fails for broken UTF-8, and that is no style
	return h.Data("vars", string(text))
}

// Parts are the versions of a page's parts that a browser has already. The zero value has none.
type Parts map[string]bool

// PartsOf returns those that a request for a page names.
func PartsOf(r *http.Request) Parts {
	has := Parts{}
	for version := range strings.FieldsSeq(r.Header.Get("Studio-Has")) {
		has[version] = true
	}
	return has
}

// Part is a piece of a page that is sent only if the browser lacks it, and that
// fails alone. It adds no box to the layout. The id must be unique in the page.
//
// key stands for all that the part is drawn from, so that it need not be drawn to
// find that it is the same. If key is "", it is drawn and compared.
func (has Parts) Part(id, key string, draw func() g.Node) g.Node {
	return g.NodeFunc(func(w io.Writer) error {
		var content []byte
		source := []byte(key)
		if key == "" {
			content = drawAlone(draw)
			source = content
		}
		digest := blake3.New()
		_, _ = digest.WriteString(id + "\x00") // a hash takes every write
		_, _ = digest.Write(source)
		version := base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:9])
		if has[version] {
			return h.Div(h.ID(id), h.Data("same", "")).Render(w)
		}
		if key != "" {
			content = drawAlone(draw)
		}
		return h.Div(h.ID(id), h.Class("part"), h.Data("version", version), g.Raw(string(content))).Render(w)
	})
}

func drawAlone(draw func() g.Node) (html []byte) {
	var out bytes.Buffer
	defer func() {
		if fault := recover(); fault != nil {
			out.Reset()
			_ = Notice(Bad, Text(fmt.Sprint("This part cannot be drawn: ", fault))).Render(&out) // into memory
			html = out.Bytes()
		}
	}()
	_ = g.Group{draw()}.Render(&out) // likewise
	return out.Bytes()
}
