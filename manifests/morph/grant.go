package morph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Grant is one thing that a morph may do only once the user has approved it.
type Grant struct {
	// Kind is instructions, rule, lookup, guard, helper, script, view, intent, trigger, call or credential.
	Kind string `json:"kind"`
	// Name tells it from others of its kind, and is the same after an edit where it can be.
	Name string `json:"name"`
	// Text is all that is approved, as a person reads it.
	Text string `json:"text"`
}

// Grants lists what needs approval. A change that only affects the screen leaves it the same.
func (f *File) Grants() []Grant {
	var grants []Grant
	uses := make(map[Grant]int)
	add := func(kind, name, text string) {
		key := Grant{Kind: kind, Name: name}
		if uses[key]++; uses[key] > 1 {
			name = fmt.Sprint(name, " #", uses[key])
		}
		grants = append(grants, Grant{kind, visible(name), visible(text)})
	}
	for _, mode := range slices.Sorted(maps.Keys(f.Instructions)) {
		add("instructions", strings.Replace(mode, "*", "every mode", 1), f.Instructions[mode])
	}
	for _, rule := range f.Rules {
		when := "always"
		if conditions := Encode(rule.When); conditions.Len() > 0 {
			when = "when " + conditions.String()
		}
		add("rule", when, rule.Text)
	}
	for _, lookup := range f.Lookups {
		add("lookup", lookup.Name, Format(lookup))
	}
	for _, guard := range f.Guards {
		add("guard", guard.Tool, Format(guard))
	}
	if f.Helper != nil {
		add("helper", f.Helper.Argv()[1], Format(Helper{Run: f.Helper.Run, Port: f.Helper.Port}))
	}
	for view := range walk[*View](f) {
		add("view", "module", view.Module)
		if view.CSS != "" {
			add("view", "css", view.CSS)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Intents)) {
		add("intent", name, Format(f.Intents[name].Effects))
	}
	for _, t := range f.Triggers {
		if t.Call != nil {
			add("trigger", t.On, Format(Call{URL: t.Call.URL, Method: t.Call.Method, Headers: t.Call.Headers, Body: t.Call.Body}))
		}
	}
	for _, destination := range f.controlCalls() {
		add("call", destination, "A control sends requests: "+destination)
	}
	hosts := f.credentials()
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		add("credential", name, "sent to "+strings.Join(slices.Compact(slices.Sorted(slices.Values(hosts[name]))), "\nsent to "))
	}
	return grants
}

// ScriptGrant is the grant of one file of a helper's code. One that is not to be
// shown, or is too long to read, is known by its digest.
func ScriptGrant(name, text string, shown bool) Grant {
	const longest = 64 << 10
	if shown { // both languages read either line end alike
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if !shown || len(text) > longest || !utf8.ValidString(text) {
		text = fmt.Sprintf("%d bytes with the digest %s", len(text), value.Sum([]byte(text)))
	}
	return Grant{"script", visible(name), visible(text)}
}

// IsUnseen reports whether a person would not see a character that a model or an interpreter would.
func IsUnseen(c rune) bool {
	return c != '\n' && c != '\t' && !unicode.IsGraphic(c) || unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// visible spells out the unseen characters, and its own bracket too, so no two texts come out alike.
func visible(text string) string {
	var shown strings.Builder
	for _, c := range text {
		if c == '⟨' || IsUnseen(c) {
			fmt.Fprintf(&shown, "⟨%U⟩", c)
		} else {
			shown.WriteRune(c)
		}
	}
	return shown.String()
}

// controlCalls lists the methods and hosts of the calls that a person's click makes, each once.
func (f *File) controlCalls() (destinations []string) {
	controls := *f
	controls.Intents, controls.Triggers = nil, nil
	for c := range walk[*Call](&controls) {
		_, host := address.Split(c.URL)
		destination := c.Method + " " + cmp.Or(host, c.URL)
		if !c.Confirm {
			destination += ", without asking"
		}
		destinations = append(destinations, destination)
	}
	slices.Sort(destinations)
	return slices.Compact(destinations)
}

// credentials maps each secret:NAME and env:NAME to the hosts that it is sent to.
func (f *File) credentials() map[string][]string {
	hosts := make(map[string][]string)
	add := func(url string, templates ...string) {
		_, host := address.Split(url)
		for _, template := range append(templates, url) {
			for _, h := range holesIn(template) {
				if h.IsCredential() {
					hosts[h.Source] = append(hosts[h.Source], cmp.Or(host, url))
				}
			}
		}
	}
	for _, p := range f.Pulses {
		add(p.URL, slices.Collect(maps.Values(p.Headers))...)
	}
	for _, l := range f.Lookups {
		add(l.URL, slices.Collect(maps.Values(l.Headers))...)
	}
	for c := range walk[*Call](f) {
		add(c.URL, slices.Collect(maps.Values(c.Headers))...)
	}
	return hosts
}

// Fingerprint identifies a list of grants. It is "" if there is nothing to approve.
func Fingerprint(grants []Grant) string {
	if len(grants) == 0 {
		return ""
	}
	return value.List(value.Text("morph.grants.v1"), Encode(grants)).Digest().String()
}
