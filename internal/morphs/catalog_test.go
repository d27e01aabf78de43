package morphs_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/manifests/morph"
)

func named(name string) string { return `{"name": "` + name + `", "status": {"text": "hello"}}` }

func (r rig) list() *morphs.Listing {
	r.t.Helper()
	listing, err := r.Catalog.List()
	r.Must(err)
	return listing
}

// elsewhere is another project of the same user.
func (r rig) elsewhere() rig {
	folders := r.Folders
	folders.Project = r.t.TempDir()
	return rig{morphstest.Open(r.t, folders, time.Now), r.t}
}

func (r rig) policy(cells string) {
	r.WriteFile(filepath.Join(r.Folders.Config, "config.json"), `{"cells": {`+cells+`}}`)
}

func TestTheMoreSpecificFileWins(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	places := []morphs.Copy{
		{Location: morphs.Project, Path: filepath.Join(r.Folders.Project, ".morphogen/morphs")},
		{Location: morphs.Project, Path: filepath.Join(r.Folders.Project, ".empryo/morphs")},
		{Location: morphs.Team, Path: filepath.Join(r.Folders.Project, ".cells")},
		{Location: morphs.Global, Path: filepath.Join(r.Folders.Config, "morphs")},
		{Location: morphs.Global, Path: filepath.Join(r.Folders.Home, ".empryo/morphs")},
	}
	for i, place := range places {
		r.WriteFile(filepath.Join(place.Path, "hub.json"), named(fmt.Sprint(i)))
		for _, other := range []string{"package.json", ".#hub.json", "helper.js", "folder.json/inner.json"} {
			r.WriteFile(filepath.Join(place.Path, other), "{}")
		}
	}
	for i, place := range places {
		m := r.Morph("hub")
		is(t, len(r.list().Morphs), 1)
		is(t, m.Name, fmt.Sprint(i))
		is(t, m.Location, place.Location)
		is(t, len(m.Shadowed), len(places)-1-i)
		r.Must(r.Catalog.Delete("hub"))
	}
	is(t, errors.Is(errorOf(r.Catalog.Get("hub")), morphs.ErrNoMorph), true)
}

func TestAListingLastsUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := r.Write("hub", named("a"))
	listing := r.list()
	is(t, r.list(), listing)

	info, err := os.Stat(first.Path)
	r.Must(err)
	r.WriteFile(first.Path, named("b"))
	r.Must(os.Chtimes(first.Path, info.ModTime(), info.ModTime()))
	is(t, r.Morph("hub").Name, "b")
}

func TestAChangeToOldFilesIsSeenAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	path, stopped := r.Write("hub", named("a")).Path, time.Now()
	reader := morphs.NewCatalog(r.Folders, func() time.Time { return stopped })
	for i, change := range []func(){
		func() { r.Must(os.WriteFile(path, []byte(named("b")), 0o600)) },
		func() { r.Write("other", named("c")) },
		func() { r.WriteFile(".empryo/morphs/hub.json", named("d")) },
		func() { r.Must(r.Catalog.Trust(true)) },
		func() { r.Must(r.Catalog.Trust(false)) },
		func() { r.policy(`"reach": "all"`) },
		func() { r.Must(os.Remove(path)) },
	} {
		morphstest.Age(t, r.Folders)
		before, err := reader.List()
		r.Must(err)
		change()
		if after, err := reader.List(); err != nil || after == before {
			t.Errorf("change %d was not seen: %v", i, err)
		}
	}
}

func TestSettingsHereBeatEverywhereBeatTheFile(t *testing.T) {
	t.Parallel()
	here := newRig(t)
	there := here.elsewhere()
	here.WriteFile(filepath.Join(here.Folders.Of(morphs.Global), "jira.json"),
		`{"enabled": false, "name": "{{var:KEY}}", "vars": [{"name": "KEY", "default": "file"}]}`)
	stand := func(want string) {
		t.Helper()
		a, b := here.Morph("jira"), there.Morph("jira")
		is(t, fmt.Sprint(a.Switch(), " ", a.Name, ", ", b.Switch(), " ", b.Name), want)
	}
	stand("off file, off file")
	here.Must(errors.Join(here.Catalog.SetSwitch("jira", morphs.Everywhere, true), here.Catalog.SetVar("jira", morphs.Everywhere, "KEY", "all")))
	stand("on everywhere all, on everywhere all")
	here.Must(errors.Join(here.Catalog.SetSwitch("jira", morphs.Here, false), here.Catalog.SetVar("jira", morphs.Here, "KEY", "mine")))
	stand("off here mine, on everywhere all")
	here.Must(errors.Join(here.Catalog.SetSwitch("jira", morphs.Everywhere, true), here.Catalog.ClearVar("jira", morphs.Here, "KEY")))
	stand("on everywhere all, on everywhere all")
	says(t, here.Catalog.SetVar("jira", morphs.Here, "KEI", "x"), `did you mean "KEY"`)

	here.Must(here.Catalog.Copy("jira"))
	stand("on everywhere all, on everywhere all")

	// A repository's file of the same id is not given the user's value.
	is(t, there.Write("jira", `{"name": "{{var:KEY}}", "vars": [{"name": "KEY", "default": "theirs"}]}`).Name, "theirs")
	says(t, there.Catalog.SetVar("jira", morphs.Everywhere, "KEY", "x"), "only here")
}

func TestConcurrentChoicesAreAllKept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Write("hub", named("hub"))
	var choosing sync.WaitGroup
	for i := range 8 {
		choosing.Go(func() {
			if err := morphs.NewCatalog(r.Folders, time.Now).PinRow("hub", fmt.Sprint(i), true); err != nil {
				t.Error(err)
			}
		})
	}
	choosing.Wait()
	is(t, len(r.Morph("hub").PinnedRows), 8)
}

func TestAMorphWakesWhenItsConditionsHold(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, time.January, 4, 8, 0, 0, 0, time.Local) // a Monday
	r := newRig(t).withClock(func() time.Time { return now })
	git := func(args ...string) {
		r.Must(exec.CommandContext(t.Context(), "git", append([]string{"-C", r.Folders.Project}, args...)...).Run())
	}
	git("init", "-b", "main")
	r.Write("ship", `{"when": {"branch": "release/*", "files": ["CHANGES.md"], "days": ["weekdays"], "time": "09:00-17:00"}}`)
	later := func(wait time.Duration) *morphs.Morph { now = now.Add(wait); return r.Morph("ship") }

	says(t, later(0).Standing(), `asleep · team · it wakes on a branch that matches "release/*"`)
	git("symbolic-ref", "HEAD", "refs/heads/release/2")
	says(t, later(time.Second).Reason, "CHANGES.md")
	r.WriteFile("CHANGES.md", "")
	says(t, later(time.Second).Reason, "09:00")
	is(t, later(time.Hour).Status, morphs.Live)
	is(t, later(5*24*time.Hour).Status, morphs.Asleep)
}

const guarded = `{
	"status": {"text": "one"},
	"instructions": "Be brief.",
	"guards": [{"tool": "shell", "match": "*sudo*", "decision": "deny"}],
	"surface": {"blocks": [{"kind": "view", "module": "export default () => () => null"}]}
}`

func TestApprovalCoversExactlyWhatWasShown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	shown := r.Write("rules", guarded).Approval
	is(t, shown.Consent, morphs.Held)
	is(t, len(shown.Changes), 3)
	r.Must(r.Catalog.Approve("rules", shown.Fingerprint))
	is(t, r.Morph("rules").Governs(), false) // the project is not trusted
	r.Must(r.Catalog.Trust(true))
	is(t, r.Morph("rules").Governs(), true)
	is(t, r.Write("rules", strings.Replace(guarded, "one", "two", 1)).Governs(), true)

	m := r.Write("rules", strings.Replace(guarded, "*sudo*", "*nothing*", 1))
	is(t, m.Approval.Consent, morphs.Changed)
	is(t, m.Governs(), false)
	is(t, m.IsLive() && m.MayRunViews(), true)
	is(t, len(m.Approval.Changes), 1)
	says(t, m.Approval.Changes[0].Before.Text, "*sudo*")
	says(t, m.Approval.Changes[0].After.Text, "*nothing*")
	is(t, errors.Is(r.Catalog.Approve("rules", shown.Fingerprint), morphs.ErrChanged), true)

	is(t, r.Write("rules", guarded).Governs(), true)
	r.Must(r.Catalog.Revoke("rules"))
	is(t, r.Morph("rules").Approval.Consent, morphs.Held)
	r.policy(`"autoApprove": true`)
	is(t, r.Morph("rules").Governs(), true)
	r.Must(r.Catalog.SetHidden("rules", true))
	is(t, r.Morph("rules").Governs(), false)
}

func TestACloneBringsNoTrustOrApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("rules", guarded)
	clone := rig{t: t}
	folders := morphs.Folders{Project: t.TempDir(), Config: r.Folders.Config}
	r.Must(os.CopyFS(folders.Project, os.DirFS(r.Folders.Project)))
	clone.Project = morphstest.Open(t, folders, time.Now)
	m := clone.Morph("rules")
	is(t, m.Trusted, false)
	is(t, m.Approval.Consent, morphs.Held)
}

func TestPolicyOnSignatures(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	sign := func() (text, key string) {
		public, private, err := ed25519.GenerateKey(nil)
		r.Must(err)
		signed, err := morph.Sign("rules.json", []byte(guarded), private)
		r.Must(err)
		return string(signed), morph.FormatKey(public)
	}
	ours, key := sign()
	theirs, _ := sign()
	r.Write("ours", ours)
	r.Write("theirs", theirs)
	r.Write("edited", strings.Replace(ours, "Be brief", "Be long", 1))
	r.Write("plain", guarded)
	keys := `"trustedKeys": ["` + key + `"], `
	for cells, want := range map[string]string{
		``:                                   "edited+ ours+ plain+ theirs+",
		`"requireSigned": "any"`:             "ours+ theirs+",
		keys + `"requireSigned": "trusted"`:  "ours+",
		keys + `"requireSigned": "official"`: "",
		`"views": "off"`:                     "edited ours plain theirs",
		`"views": "signed"`:                  "edited ours+ plain theirs+",
		keys + `"views": "signed"`:           "edited ours+ plain theirs",
	} {
		r.policy(cells)
		var live []string // with a plus if the view is left
		for _, m := range r.list().Morphs {
			r.Must(r.Catalog.SetSwitch(m.ID, morphs.Here, true))
			hasView := len(slices.Collect(m.File.AllBlocks())) > 0
			if is(t, hasView, m.ViewsBlocked == ""); m.IsLive() {
				live = append(live, m.ID+map[bool]string{true: "+"}[hasView])
			} else {
				says(t, m.Reason, "the policy requires")
			}
		}
		if got := strings.Join(live, " "); got != want {
			t.Errorf("with %s, these are live: %q; want %q", cells, got, want)
		}
	}
	is(t, r.Morph("edited").Signature.Verdict, morphs.Invalid)
}

func TestAMistakeInThePolicyOrSettingsLoadsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("hub", named("hub"))
	r.policy(`"requireSigend": "any"`)
	says(t, errorOf(r.Catalog.List()), `config.json:1:12: cells`)
	r.policy(`"trustedKeys": ["abc"]`)
	says(t, errorOf(r.Catalog.List()), "no Ed25519 public key")

	r.policy(`"views": "off"`)
	r.Must(r.Catalog.SetReachesAll(true))
	policy := r.list().Policy
	is(t, policy.ReachesAll && policy.Views == "off", true)

	files, _ := filepath.Glob(filepath.Join(r.Folders.Config, "settings", "*.json"))
	r.WriteFile(files[0], `{"trusted": tr`)
	says(t, errorOf(r.Catalog.List()), "settings are damaged")
}

func TestTheFirstLiveMorphKeepsACommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const text = `{"commands": [{"name": "ship", "desc": "d", "prompt": "p"}], "reflexes": [{"keys": "mod+shift+1", "prompt": "p"}]}`
	r.Write("a", text)
	says(t, r.Write("b", text).Problems, "the command /ship is dropped")
	count := func(id string) int { return len(r.screen(id).Tree.Commands) + len(r.screen(id).Tree.Reflexes) }
	is(t, [2]int{count("a"), count("b")}, [2]int{2, 0})
	r.Must(r.Catalog.SetSwitch("a", morphs.Here, false))
	is(t, count("b"), 2)
}

func TestExtensionsAndSlotsWaitForTheUser(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const text = `{
		"surface": {"slot": "composer", "blocks": [{"kind": "text", "text": "keys"}]},
		"extensions": [{"id": "strip", "target": "chat.header", "blocks": [{"kind": "text", "text": "x"}]}]
	}`
	is(t, len(r.Install("piano", text).Extensions)+len(r.list().Replacements), 0)
	r.Must(errors.Join(r.Catalog.SetExtension("piano", "strip", true), r.Catalog.SetReplacement("composer", "piano")))
	is(t, fmt.Sprint(r.Morph("piano").Extensions, r.list().Replacements), "[strip] map[composer:piano]")
	says(t, r.Catalog.SetExtension("piano", "other", true), "no extension")
	says(t, r.Catalog.SetReplacement("transcript", "piano"), "does not replace")

	r.Must(r.Catalog.SetSwitch("piano", morphs.Here, false))
	is(t, len(r.list().Replacements), 0)
	r.Must(r.Catalog.SetSwitch("piano", morphs.Here, true))
	r.Write("piano", strings.Replace(text, "keys", "drums", 1))
	is(t, len(r.list().Replacements), 0)
}

func TestCopyMoveAndDelete(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	team := r.Install("tally", "\uFEFF"+tally)
	r.press("tally", "More")
	r.Must(r.Catalog.Copy("tally"))
	mine := r.Morph("tally")
	is(t, mine.Location, morphs.Project)
	is(t, errors.Is(r.Catalog.Move("tally", morphs.Team), morphs.ErrExists), true)
	r.Must(r.Delete(t.Context(), "tally"))
	is(t, r.Morph("tally").Path, team.Path)

	r.Must(r.Catalog.Move("tally", morphs.Global))
	moved, err := os.ReadFile(r.Morph("tally").Path)
	r.Must(err)
	is(t, string(moved), "\uFEFF"+tally)
	is(t, len(r.Morph("tally").Shadowed), 0)
	is(t, r.counter("tally"), "1")

	r.Must(errors.Join(r.Catalog.SetHidden("tally", true), r.Delete(t.Context(), "tally")))
	is(t, len(r.receipts("tally")), 0)
	is(t, r.Write("tally", tally).Hidden, false)
	is(t, r.counter("tally"), "0")
}

func TestAMorphThatIsOffStaysOffWhenItBecomesGlobal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Must(errors.Join(errorOf(r.Catalog.Add("tally", morphs.Project, []byte(tally))), r.Catalog.Move("tally", morphs.Global)))
	is(t, r.elsewhere().Morph("tally").Status, morphs.Off)
}

func TestAddRefusesWhatItShouldNotSave(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Write("hub", named("hub"))
	for id, want := range map[string]string{"hub": "already", "../up": "cannot name", "a/b": "cannot name", "": "cannot name", ".x": "cannot name", "package": "cannot name"} {
		says(t, errorOf(r.Catalog.Add(id, morphs.Global, []byte(tally))), want)
	}
	says(t, errorOf(r.Catalog.Add("cut", morphs.Team, []byte(`{"name":`))), "cut.json:1:")
	says(t, errorOf(r.Catalog.Add("x", "nowhere", []byte(tally))), "no location")
	is(t, len(r.list().Morphs), 1)
}
