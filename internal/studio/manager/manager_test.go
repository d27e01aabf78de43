package manager_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/manager"
	"github.com/morphogen-go/morphogen/internal/studio/studiotest"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

// rig is the manager over a real catalog and runtime, in a real browser.
type rig struct {
	*browsertest.Browser
	*testing.T
	catalog *morphs.Catalog
	folders morphs.Folders
	wishes  chan string
}

func open(t *testing.T, github string) rig {
	t.Parallel()
	s := studiotest.New(t)
	r := rig{T: t, folders: morphs.Folders{Project: s.Folder, Config: t.TempDir()}, wishes: make(chan string, 1)}
	r.catalog = morphs.NewCatalog(r.folders, time.Now)
	secrets := new(secret.Keeper)
	feeds := feed.New(feed.Config{Project: s.Folder, Secrets: secrets, Keys: feed.Keys(t.TempDir())})
	runtime := morphs.NewRuntime(morphs.Config{Catalog: r.catalog, Store: s.Store, Feeds: feeds, Secrets: secrets})
	t.Cleanup(runtime.Close)
	m := manager.New(manager.Config{
		Runtime: runtime, GitHub: github,
		Preview: func(r *http.Request, id string) g.Node {
			screen, err := runtime.View(r.Context(), id)
			if err != nil {
				return g.Text(err.Error())
			}
			return new(draw.Easel).Morph(screen.Tree, draw.Setting{Mount: "preview"}).Preview()
		},
		Cellwright: func(_ context.Context, prompt string) (string, error) {
			r.wishes <- prompt
			return "/morphs", nil
		},
	})
	m.Routes(s)
	for _, path := range []string{"/morphs", "/morphs/{id}"} {
		s.Page(path, func(r *http.Request) (ui.Page, error) {
			page, err := m.Page(r)
			page.Body = g.Group{ui.Offline(), page.Body}
			page.App, page.Assets = true, append(draw.Assets(), page.Assets...)
			return page, err
		})
	}
	r.Browser = studiotest.Browse(t, s, "/morphs")
	return r
}

func (r rig) save(l morphs.Location, id, text string) {
	r.Helper()
	path, _ := r.catalog.PathFor(id, l)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

// visit loads a page in place, as a link does.
func (r rig) visit(page string) {
	browsertest.Eval[bool](r.Browser, fmt.Sprintf(`import("/assets/ui/live.js").then((live) => live.visit(%q)).then(() => true)`, page))
}

func (r rig) get(id string) *morphs.Morph {
	r.Helper()
	m, err := r.catalog.Get(id)
	if err != nil {
		r.Fatal(err)
	}
	return m
}

func (r rig) waitGone(selector string) {
	r.WaitFor(fmt.Sprintf("!document.querySelector(%q)", selector))
}

func (r rig) waitListed(names string) {
	r.WaitFor(fmt.Sprintf(`[...document.querySelectorAll(".mg-name")].map((a) => a.textContent).join() === %q`, names))
}

const guarded = `{
  "name": "<b>Harvest</b>", "description": "What is ripe, by bed.", "icon": "calendar", "accent": "#16a34a",
  "vars": [{"name": "BED", "label": "Bed", "desc": "Which bed to show."}],
  "instructions": "Name the bed that a change is for.",
  "guards": [{"tool": "shell", "match": "*compost*", "decision": "deny", "reason": "Not from here."}],
  "pulses": [{"id": "ripe", "url": "http://127.0.0.1:9/{{var:BED}}", "map": "{{name}}", "headers": {"a": "{{secret:GARDEN}}", "b": "{{env:OPENAI_API_KEY}}"}}],
  "surface": {"title": "Ripe now", "blocks": [{"kind": "stats", "items": [{"label": "Bed", "value": "{{var:BED}}"}]}, {"kind": "stat"}]}
}`

func TestApprovalAndSettings(t *testing.T) {
	r := open(t, "")
	r.save(morphs.Team, "harvest", guarded)
	r.visit("/morphs/harvest")
	r.WaitText("h1", "<b>Harvest</b>")
	r.WaitText("#mg-approval", "Name the bed that a change is for.")
	r.WaitText("#mg-approval", "sent to 127.0.0.1:9")
	r.WaitText("#mg-reach", "Has 1 guard")
	r.WaitText("#mg-reach .status", "Not set")
	r.WaitText("#mg-reach .status", "Refused")
	r.WaitText("#mg-problems", `unknown kind "stat"`)
	r.Shots("manager-held")

	// What is approved is what was shown, and not what the file has since become.
	r.save(morphs.Team, "harvest", strings.Replace(guarded, "Not from here.", "Never.", 1))
	r.Click("#mg-approve button")
	r.WaitText("#mg-approve .refusal", "has changed since it was shown")
	r.WaitText("#mg-approval", "Never.")
	r.Click("#mg-approve button")
	r.waitGone("#mg-approval")
	r.Click("#mg-trust button")
	r.waitGone("#mg-untrusted")

	r.Type("#mg-value-BED", "north")
	r.Click("#mg-var-BED .button")
	r.WaitText("#mg-preview", "north")
	r.Click("#mg-hide button")
	r.WaitFor(`document.querySelector("#mg-hide button").ariaChecked === "true"`)
	if m := r.get("harvest"); m.Approval.Consent != morphs.Approved || !m.Trusted || !m.Hidden || m.Vars[0].Value != "north" {
		t.Errorf("got %+v", m)
	}

	r.save(morphs.Team, "harvest", strings.NewReplacer("Not from here.", "Never.", `"deny"`, `"ask"`, `"instructions": "Name the bed that a change is for."`, `"rules": ["Water first."]`).Replace(guarded))
	r.visit("/morphs/harvest")
	r.WaitText("#mg-approval h2", "has changed since you approved it")
	marked := browsertest.Eval[string](r.Browser, `[...document.querySelectorAll("#mg-approval :is(ins, del)")].map((e) => e.localName + e.textContent.trim()).join(" ")`)
	if want := `insWater first. del"decision": "deny", ins"decision": "ask", delName the bed that a change is for.`; marked != want {
		t.Errorf("marked %s\nwant   %s", marked, want)
	}
	r.Shots("manager-changed")
	r.Click("#mg-approve button")
	r.Click("#mg-revoke button")
	r.WaitText("#mg-approval h2", "needs your approval")
	r.Click("#mg-var-BED [name=clear]")
	r.WaitText("#mg-var-BED", "Not set")
}

func TestStartCopyMoveAndDelete(t *testing.T) {
	pictures := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/svg+xml")
		_, _ = io.WriteString(w, `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	}))
	t.Cleanup(pictures.Close)
	r := open(t, "")
	r.Shots("manager-empty")
	r.Click("[value=focus-timer]")
	r.WaitText("#mg-added", "switched off")
	r.WaitText("#mg-state", "Off everywhere")
	r.WaitText("#mg-preview", "Working on")
	r.Click("#mg-switch button")
	r.WaitText("#mg-state", "On here")
	r.Shots("manager-morph")
	r.Click("#mg-scope [name=scope]")
	r.WaitText("#mg-state", "On everywhere")

	r.Click("#mg-copy button")
	r.WaitText("#mg-file", "Hides")
	r.Click("#mg-move [value=team]")
	r.WaitText("#mg-file", filepath.Join(".cells", "focus-timer.json"))

	r.Click("#mg-ask-delete")
	r.Click("#mg-keep")
	r.waitGone("#mg-confirm")
	r.Click("#mg-ask-delete")
	r.WaitText("#mg-confirm", "comes back")
	if m := r.get("focus-timer"); m.Location != morphs.Team {
		t.Errorf("before the second step it is in %s", m.Location)
	}
	r.Click("#mg-delete button")
	r.WaitText("#mg-morph-focus-timer", "Every project")

	r.visit("/morphs?add=start")
	r.Click("[value=focus-timer]")
	r.WaitFor(`location.pathname === "/morphs/focus-timer-2"`)
	r.Type("#mg-change [name=wish]", "fifty minutes")
	r.Click("#mg-change button")
	if wish := <-r.wishes; wish != "Change the morph focus-timer-2: fifty minutes" {
		t.Errorf("the Cellwright got %q", wish)
	}
	r.Click(`a[href$="add=new"]`)
	r.Type(".mg-wish", "a seed list")
	r.Click("#mg-new button")
	if wish := <-r.wishes; wish != "Build a morph: a seed list" {
		t.Errorf("the Cellwright got %q", wish)
	}

	r.save(morphs.Team, "harvest", guarded)
	r.save(morphs.Project, "torn", `{"name": `)
	r.visit("/morphs")
	r.waitListed("Focus timer,Focus timer,<b>Harvest</b>,torn")
	r.WaitText("#mg-morph-torn", "Broken")
	r.Shots("manager-list")
	r.Type("[name=q]", "RIPE bed")
	r.waitListed("<b>Harvest</b>")
	for query, names := range map[string]string{"status=broken": "torn", "status=held": "<b>Harvest</b>", "adds=triggers&status=off": "Focus timer"} {
		r.visit("/morphs?" + query)
		r.waitListed(names)
	}
	r.visit("/morphs?adds=triggers&status=off")
	r.Click("#mg-switch-focus-timer-2 button")
	r.WaitText(".empty", "No morph matches")
	r.Click("#mg-reach button")
	r.WaitFor(`document.querySelector("#mg-reach button").ariaChecked === "true"`)
	r.save(morphs.Project, "pictured", `{"enabled": false, "surface": {"blocks": [{"kind": "image", "src": "`+pictures.URL+`/a.svg"}]}}`)
	r.visit("/morphs/pictured")
	r.WaitText("#mg-show-preview", "Show it")
	if browsertest.Eval[bool](r.Browser, `document.querySelector(".mg img") !== null`) {
		t.Error("the preview of a morph that is off loads its pictures")
	}
	r.Click("#mg-show-preview")
	r.WaitFor(`document.querySelector("#mg-preview img") !== null`)

	r.visit("/morphs/torn")
	r.WaitText("#mg-problems", "1:10")
}

func TestShareImportAndInstall(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	signed, _ := morph.Sign("m.json", []byte(`{"name": "Frost watch", "surface": {"blocks": [{"kind": "text", "text": "Cold"}, {"kind": "timer"}]}}`), key)
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Base(r.URL.Path) {
		case "index.json":
			_, _ = io.WriteString(w, `{"version": 1, "entries": [{"ref": "someone/garden/frost.json", "name": "Frost watch", "description": "Warns of cold nights.", "kinds": ["surface"]}]}`)
		case "frost.json":
			_, _ = w.Write(signed)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(github.Close)
	r := open(t, github.URL)
	browsertest.Run(r.Browser, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
			BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
		})
		return err
	}))

	r.Click(`a[href$="add=start"]`)
	r.Type("#mg-install input", "someone/garden/absent.json")
	r.Click("#mg-install button")
	r.WaitText("#mg-install .refusal", "404")
	r.Click("#mg-directory button")
	r.WaitText(".mg-directory", "Warns of cold nights.")
	r.Shots("manager-start")
	r.Click(".mg-directory button")
	r.WaitText("#mg-signature", "Signed, key")
	r.WaitText("#mg-signature", "frost.json")

	importCopied := func(button string) {
		r.visit("/morphs/frost")
		r.Click(button)
		r.WaitFor(fmt.Sprintf(`document.querySelector("%s.copied") !== null`, button))
		r.visit("/morphs?add=import")
		r.Click("[data-paste]")
		r.WaitFor(`document.querySelector(".mg-json").value !== ""`)
		r.Click("#mg-import .tone-accent")
		r.WaitText("#mg-added", "switched off")
	}
	importCopied("#mg-share")
	if m := r.get("frost-watch"); m.On || string(m.Text) != string(r.get("frost").Text) {
		t.Errorf("the shared copy is on (%v), or differs: %s", m.On, m.Text)
	}
	importCopied("#mg-a2ui")
	r.WaitText("#mg-preview", "Cold")
	r.WaitText("#mg-signature", "Unsigned")

	r.visit("/morphs?add=import")
	r.Shots("manager-import")
	for text, want := range map[string]string{`{"name": "x",}`: "pasted.json:1:", `{"dependencies": {}}`: "neither A2UI nor a morph"} {
		r.Type(".mg-json", text)
		r.Click("#mg-import .tone-accent")
		r.WaitText("#mg-import .refusal", want)
	}
	r.Type(".mg-json", `[{"createSurface": {"surfaceId": "s"}}, {"updateComponents": {"surfaceId": "s", "components": [{"id": "root", "component": "Map"}]}}]`)
	r.Click("#mg-import .tone-accent")
	r.WaitText("#mg-added", `Map "root": it is not in the basic catalog`)
}
