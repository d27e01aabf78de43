package chat

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// labels are the members that some servers repeat in every piece.
var labels = []string{"finish_reason", "format", "id", "model", "name", "role", "type"}

// A Draft is a value that comes in pieces: texts are joined, objects merged and
// lists extended. It knows no format, so it keeps whatever a server adds to one.
type Draft struct {
	last    value.Value // the latest piece that was not null
	text    []byte
	members map[string]*Draft
	items   []*Draft
}

// Add takes the next piece.
func (d *Draft) Add(piece value.Value) {
	switch piece.Kind() {
	case value.KindAbsent, value.KindNull:
		return
	case value.KindText:
		d.text = append(d.text, piece.TextOrEmpty()...)
	case value.KindList:
		for item := range piece.Items() {
			d.itemFor(item).Add(item)
		}
	case value.KindObject:
		for name, member := range piece.Members() {
			if draft := d.member(name); len(draft.text) == 0 || !slices.Contains(labels, name) {
				draft.Add(member)
			}
		}
	}
	d.last = piece
}

func (d *Draft) member(name string) *Draft {
	if d.members == nil {
		d.members = map[string]*Draft{}
	}
	if d.members[name] == nil {
		d.members[name] = new(Draft)
	}
	return d.members[name]
}

// itemFor returns the item that a piece continues: the latest with its index,
// unless the piece has another id, as where a server numbers every call 0.
func (d *Draft) itemFor(piece value.Value) *Draft {
	index, id := piece.Get("index"), piece.Get("id").TextOrEmpty()
	for i := len(d.items) - 1; i >= 0 && !index.IsZero(); i-- {
		item := d.items[i]
		if known := string(item.member("id").text); item.member("index").last.Equal(index) && (id == "" || known == "" || id == known) {
			return item
		}
	}
	d.items = append(d.items, new(Draft))
	return d.items[len(d.items)-1]
}

// Value returns all that has come, less the nulls.
func (d *Draft) Value() value.Value {
	switch d.last.Kind() {
	case value.KindText:
		return value.Text(string(d.text))
	case value.KindList:
		items := make([]value.Value, len(d.items))
		for i, item := range d.items {
			items[i] = item.Value()
		}
		return value.List(items...)
	case value.KindObject:
		members := make([]value.Member, 0, len(d.members))
		for name, member := range d.members {
			members = append(members, value.Member{Name: name, Value: member.Value()})
		}
		return value.Object(members...)
	}
	return d.last
}
