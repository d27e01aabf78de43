package morphfn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// itemKey is the member that tells a feed's item from the others.
const itemKey = "@key"

// TakeFeed is take-feed.v1. It takes a reading, {status, body?, error?}, into
// what is saved of a feed, {status, error?, items, loaded?}. A reading that is
// not ok leaves the items as they are. The shape says what becomes of the body:
//
//	root   the path of the list
//	sort   the path that orders it
//	text   a template; an item for which it is empty is left out
//	limit  the most items
//	keep   the paths that are kept of each
//	keys   templates, of which the first that is not empty gives an item its "@key"
//
// It returns {feed, changed, failed, added, removed}. The first load adds nothing.
func TakeFeed(in organism.Inputs) (value.Value, error) {
	saved, reading := in.Get("saved"), in.Get("reading")
	status, problem := reading.Get("status"), hole.Clean(reading.Get("error"))
	feed, added, removed := saved, 0, 0
	if status.TextOrEmpty() == "ok" {
		items, err := takeItems(reading.Get("body"), in.Get("shape"), scopeOf(value.Null(), in))
		if err != nil {
			status, problem = value.Text("error"), value.Text(err.Error())
		} else {
			feed = value.Object(member("items", items), member("loaded", value.Bool(true)))
		}
	}
	feed = feed.With("status", status).With("error", problem)
	if !saved.Get("loaded").IsZero() {
		added = countNew(feed, saved)
		removed = saved.Get("items").Len() + added - feed.Get("items").Len()
	}
	return value.Object(
		member("added", value.Int(added)), member("changed", value.Bool(!feed.Equal(saved))),
		member("failed", value.Bool(status.TextOrEmpty() == "error" && !status.Equal(saved.Get("status")))),
		member("feed", feed), member("removed", value.Int(removed))), nil
}

func takeItems(body, shape value.Value, scope hole.Scope) (value.Value, error) {
	all, err := itemsAt(body, shape.Get("root").TextOrEmpty())
	if err != nil {
		return value.Value{}, err
	}
	sortBy(all, shape.Get("sort").TextOrEmpty(), func(item value.Value, path string) string {
		return hole.Render(hole.ParsePath(path).In(item))
	})
	if source, ok := shape.Get("text").Text(); ok && len(all) > 0 {
		text := hole.Parse(source)
		if all = slices.DeleteFunc(all, func(item value.Value) bool { return !isMapped(text, item, scope) }); len(all) == 0 {
			return value.Value{}, errors.New("no rows matched the map")
		}
	}
	var keys []hole.Template
	for key := range shape.Get("keys").Items() {
		keys = append(keys, hole.Parse(key.TextOrEmpty()))
	}
	items, keep, taken := firstOf(all, shape.Get("limit")), hole.Select(shape.Get("keep")), keySet{}
	for i, item := range items {
		items[i] = hole.Clean(keep.Of(item))
		if scope[0] = item; keys != nil {
			items[i] = items[i].With(itemKey, value.Text(taken.add(keyOf(keys, scope))))
		}
	}
	return value.List(items...), nil
}

// isMapped reports whether the item gives the template anything: "#{{number}}" makes no row of an item without one.
func isMapped(text hole.Template, item value.Value, scope hole.Scope) bool {
	scope[0] = item
	holes := text.Holes()
	return len(holes) == 0 || slices.ContainsFunc(holes, func(h hole.Hole) bool { return strings.TrimSpace(h.Fill(scope)) != "" })
}

// itemsAt returns the items as objects: any other value becomes {value}.
func itemsAt(body value.Value, root string) (items []value.Value, err error) {
	list := hole.ParsePath(root).In(body)
	switch {
	case body.Kind() <= value.KindNull || body.String() == "{}" || body.String() == `""` || list.Kind() == value.KindNull:
		return nil, nil
	case list.IsZero():
		return nil, fmt.Errorf("the response has nothing at the root %s", value.Text(root).Excerpt())
	case list.Kind() != value.KindList:
		list = value.List(list)
	}
	for item := range list.Items() {
		if item.Kind() != value.KindObject {
			item = value.Object(member("value", item))
		}
		items = append(items, item)
	}
	return items, nil
}

func keyOf(keys []hole.Template, scope hole.Scope) string {
	for _, template := range keys {
		if key := template.Fill(scope); key != "" {
			return hole.Shorten(key, 400)
		}
	}
	return ""
}

// A keySet counts how often each key has been asked for.
type keySet map[string]int

// add returns the key, with a number after it if it is taken.
func (s keySet) add(key string) string {
	for s[key]++; s[key] > 1; s[key]++ {
		key += "#" + strconv.Itoa(s[key])
	}
	return key
}

// countNew counts the items of one feed that another lacks.
func countNew(feed, other value.Value) (n int) {
	known := make(map[string]bool, other.Get("items").Len())
	for item := range other.Get("items").Items() {
		known[item.Get(itemKey).String()] = true
	}
	for item := range feed.Get("items").Items() {
		if !known[item.Get(itemKey).String()] {
			n++
		}
	}
	return n
}
