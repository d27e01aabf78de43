package viewframe

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/internal/bus"
)

//go:embed inside
var insideFiles embed.FS

func inside(name string) string {
	text, _ := insideFiles.ReadFile("inside/" + name) // an embedded file can always be read
	return string(text)
}

const (
	// Forms are allowed so that their submit events fire. The policy lets none be sent.
	sandbox    = "allow-scripts allow-forms"
	basePolicy = "default-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'; "
	// ownMaking lets code use what it makes itself.
	ownMaking = "'unsafe-inline' data: blob:"
	outerCSS  = "html,body,iframe{display:block;width:100%;height:100%;margin:0;border:0}"
)

// serveOuter serves the outer frame. A browser holds a document to each of its policies.
func serveOuter(w http.ResponseWriter, policies []string, body ...g.Node) {
	header := w.Header()
	header["Content-Security-Policy"] = policies
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-DNS-Prefetch-Control", "off")
	_ = h.Doctype(h.HTML(h.Head(h.StyleEl(g.Raw(outerCSS))), h.Body(body...))).Render(w) // the browser may be gone
}

func bridged(html string) g.Node {
	return g.Group{h.IFrame(g.Attr("sandbox", sandbox), g.Attr("srcdoc", html)), h.Script(g.Raw(inside("relay.js")))}
}

func scriptHash(name string) string {
	sum := sha256.Sum256([]byte(inside(name)))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// cargo is Cargo in protocol.d.ts.
type cargo struct {
	Modules []module `json:"modules"`
	Fault   string   `json:"fault,omitzero"`
	CSS     string   `json:"css"`
	Events  []string `json:"events"`
	Queries []string `json:"queries"`
	Actions []string `json:"actions"`
}

func (f *Frames) cargo(r *http.Request) (cargo, error) {
	m, err := f.permitted(r.PathValue("morph"), true)
	if err != nil {
		return cargo{}, err
	}
	view, found := m.Views[r.FormValue("block")]
	if !found {
		return cargo{}, errors.New("the morph no longer has this view")
	}
	modules, err := f.libraries.of(r.Context(), view)
	if err != nil {
		return cargo{}, err
	}
	for _, name := range []string{"link.js", "host.js", "kit.js", "start.js"} {
		modules = append(modules, module{name, inside(name)})
	}
	return cargo{
		Modules: append(modules, module{"view.js", view.Module}), CSS: view.CSS,
		Events: bus.ViewEvents(), Queries: f.config.Engine.Queries(), Actions: f.config.Engine.Actions(),
	}, nil
}

func (f *Frames) serveView(w http.ResponseWriter, r *http.Request) {
	c, err := f.cargo(r)
	if err != nil {
		c.Fault = err.Error()
	}
	w.Header().Set("Connection-Allowlist", "()") // which, where it is known, also covers preconnect and its like
	serveOuter(w, []string{
		basePolicy + fmt.Sprintf("sandbox %s; script-src %s; style-src %[2]s; img-src data: blob:; media-src data: blob:; font-src data:", sandbox, ownMaking),
		// Only boot.js may start, so that it comes before the view's code in any frame.
		fmt.Sprintf("script-src %s %s 'strict-dynamic'", scriptHash("relay.js"), scriptHash("boot.js")),
	}, bridged(`<!doctype html><style>`+inside("kit.css")+`</style><morph-view></morph-view>`+
		`<script type="application/json" id="cargo">`+forScript(c)+`</script>`+
		`<script type="text/plain" id="loader">`+inside("load.js")+`</script><script type="module">`+inside("boot.js")+`</script>`))
}

// forScript returns JSON that cannot end the script element that holds it.
func forScript[T any](v T) string {
	text, _ := json.Marshal(v, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true)) // which leaves nothing to fail
	return string(text)
}

// servePage needs no sandbox of its own, since it has no script, and one would
// take from the page its origin, without which few sites work.
func (f *Frames) servePage(w http.ResponseWriter, r *http.Request) {
	policy := basePolicy + "style-src 'unsafe-inline'"
	_, err := f.permitted(r.PathValue("morph"), false)
	src := r.FormValue("src")
	origin, ok := publicOrigin(src)
	if err == nil && !ok {
		err = errors.New("a frame shows only a public https page")
	}
	if err != nil {
		serveOuter(w, []string{policy}, h.P(h.Style("margin:12px;font:13px system-ui"), g.Text(err.Error())))
		return
	}
	// The page may lead on to its own site, as to www, and to no other.
	policy += "; frame-src " + origin + " " + strings.Replace(origin, "://", "://*.", 1)
	serveOuter(w, []string{policy}, h.IFrame(g.Attr("sandbox", sandbox+" allow-same-origin"), h.Src(src)))
}

// publicOrigin returns the origin of a URL, in a form that is safe in a policy.
func publicOrigin(text string) (origin string, ok bool) {
	u, err := address.Check(text)
	if err != nil || address.IsLocal(u.Hostname()) || strings.Trim(strings.ToLower(u.Host), "abcdefghijklmnopqrstuvwxyz0123456789.-:*") != "" {
		return "", false
	}
	return u.Scheme + "://" + u.Host, true
}
