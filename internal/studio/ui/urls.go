package ui

import "net/url"

// RunURL is a run's page.
func RunURL(id string) string { return "/runs/" + url.PathEscape(id) }

// CompareURL is the page of two runs.
func CompareURL(a, b string) string { return "/compare?" + url.Values{"a": {a}, "b": {b}}.Encode() }

// GateURL is the page that settles a request, given by its id or its cell's path.
func GateURL(run, effect string) string {
	return "/gates?" + url.Values{"run": {run}, "at": {effect}}.Encode()
}
