package compile

import (
	"fmt"
	"slices"
	"strings"
)

// Hosts lists, in order, the network hosts that the morph talks to. A socket's has "live:" before it.
func (r Reach) Hosts() (hosts []string) {
	for _, d := range r.Requests {
		switch {
		case d.Scheme == "files" || d.Scheme == "engine":
		case d.Host == anyHost:
			hosts = append(hosts, "any host, refused")
		case strings.HasPrefix(d.Scheme, "ws"):
			hosts = append(hosts, "live:"+d.Host)
		default:
			hosts = append(hosts, d.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// Lines says the same for people, in a line for each kind of reach.
func (r Reach) Lines() (lines []string) {
	list := func(what string, items []string) {
		if slices.Sort(items); len(items) > 0 {
			lines = append(lines, what+" "+strings.Join(slices.Compact(items), ", "))
		}
	}
	count := func(n int, format, one, several string) {
		if n == 1 {
			lines = append(lines, fmt.Sprintf(format, "1 "+one))
		} else if n > 1 {
			lines = append(lines, fmt.Sprintf(format, fmt.Sprint(n, " ", several)))
		}
	}
	var local, calls, credentials []string
	for _, d := range r.Requests {
		switch {
		case d.Scheme == "files" || d.Scheme == "engine":
			local = append(local, d.Scheme+"://"+d.Host)
		case d.Unconfirmed:
			calls = append(calls, d.Method+" "+d.Host+" (without asking)")
		case d.Kind == "call":
			calls = append(calls, d.Method+" "+d.Host)
		}
		for _, name := range d.Credentials {
			credentials = append(credentials, name+" to "+d.Host)
		}
	}
	list("talks to", r.Hosts())
	list("calls", calls)
	list("sends", credentials)
	list("reads", local)
	list("writes the frontmatter of", slices.Clone(r.Writes))
	pages := slices.Clone(r.Pages)
	if i := slices.Index(pages, anyHost); i >= 0 {
		pages[i] = "any host that its data names"
	}
	list("shows images or pages from", pages)
	count(len(r.Views), "runs its own code, which can open desks and send prompts, in %s", "view", "views")
	if r.Helper != "" {
		lines = append(lines, "runs the helper: "+r.Helper)
	}
	count(r.Starts, "starts runs from %s", "place", "places")
	count(r.Desks, "opens desks from %s", "place", "places")
	count(r.Prompts, "puts a prompt in the composer from %s", "place", "places")
	count(r.Sends, "sends a prompt or a command from %s", "place", "places")
	if r.Instructs {
		lines = append(lines, "gives the agent rules")
	}
	count(r.Lookups, "gives the agent %s", "lookup", "lookups")
	count(r.Guards, "has %s on the agent's tools", "guard", "guards")
	if r.WritesState {
		lines = append(lines, "has state that the agent can write")
	}
	return lines
}
