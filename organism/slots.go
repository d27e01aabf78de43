package organism

import (
	"fmt"
	"slices"
	"strings"
)

// SlotUse is one way in which a cell may touch a slot. The sooner that a run
// knows the key, the fewer other cells have to wait for this one.
type SlotUse struct {
	Name  string
	Write bool

	// KeyFrom is the input whose value is the key, or else one of the constants below.
	KeyFrom int
	Key     string // for FixedKey; "" is the slot's value that has no key
}

// The keys that do not come from an input.
const (
	FixedKey = -1
	AnyKey   = -2
)

// maxUses keeps an organism's list short: past it, a slot's keys go untold.
const maxUses = 8

// Slots lists how a run may touch slots, in the order of their names. KeyFrom
// counts among the inputs of the interface.
func (o *Organism) Slots() []SlotUse { return o.slots }

// EdgeInto returns the edge that feeds an input, if exactly one does.
func (c *Cell) EdgeInto(port int) *Edge {
	i, found := slices.BinarySearchFunc(c.Edges, port, func(e Edge, port int) int { return int(e.Port) - port })
	if !found || c.Inputs[port].Many {
		return nil
	}
	return &c.Edges[i]
}

// traceSlots works out the uses of each cell, and from them the organism's.
func (d *draft) traceSlots() {
	byName := map[string][]SlotUse{}
	for i := range d.Cells {
		cell := &d.Cells[i]
		cell.Slots = cell.ownUses()
		for _, use := range cell.Slots {
			uses := byName[use.Name]
			if use = d.seenFromOutside(cell, use); !slices.Contains(uses, use) {
				uses = append(uses, use)
			}
			if len(uses) > maxUses {
				uses = []SlotUse{{Name: use.Name, Write: slices.ContainsFunc(uses, func(u SlotUse) bool { return u.Write }), KeyFrom: AnyKey}}
			}
			byName[use.Name] = uses
		}
	}
	for _, uses := range byName {
		d.slots = append(d.slots, uses...)
	}
	slices.SortStableFunc(d.slots, func(a, b SlotUse) int { return strings.Compare(a.Name, b.Name) })
}

func (c *Cell) ownUses() (uses []SlotUse) {
	switch {
	case c.Slot != nil:
		return []SlotUse{{Name: c.Slot.Name, Write: c.Slot.Write, KeyFrom: max(PortIndex(c.Inputs, slotKey.Name), FixedKey)}}
	case c.Allow != nil:
		for _, name := range c.Allow.Slots {
			uses = append(uses, SlotUse{Name: name, Write: true, KeyFrom: AnyKey})
		}
		for _, module := range c.Allow.Modules {
			for _, use := range module.Organism.slots {
				uses = append(uses, SlotUse{Name: use.Name, Write: use.Write, KeyFrom: AnyKey})
			}
		}
	case c.Child != nil:
		for _, use := range c.Child.Organism.slots {
			changes := c.Kind == KindEach && use.KeyFrom == c.Child.Over ||
				slices.ContainsFunc(c.Child.Carry, func(carry Carry) bool { return carry.Input == use.KeyFrom })
			if changes {
				use.KeyFrom = AnyKey
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// seenFromOutside follows a key back to a literal, or to an input of the interface.
func (d *draft) seenFromOutside(cell *Cell, use SlotUse) SlotUse {
	if use.KeyFrom < 0 {
		return use
	}
	edge := cell.EdgeInto(use.KeyFrom)
	use.KeyFrom = AnyKey
	switch {
	case edge == nil || edge.OnFail || edge.selector != nil:
	case !edge.Literal.IsZero():
		use.KeyFrom, use.Key = FixedKey, edge.Literal.TextOrEmpty()
	default:
		if i := slices.IndexFunc(d.Inputs, func(b Binding) bool { return b.End == edge.From }); i >= 0 && cell.Inputs[edge.Port].Default.IsZero() {
			use.KeyFrom = i
		}
	}
	return use
}

// WrittenSlots returns, in order, the names of the slots that a run may write.
func (o *Organism) WrittenSlots() (names []string) {
	for _, use := range o.Slots() {
		if use.Write {
			names = append(names, use.Name)
		}
	}
	return slices.Compact(names)
}

// DescribeSlot names a slot, or one key of it, in a message.
func DescribeSlot(name, key string) string {
	if key == "" {
		return fmt.Sprintf("the slot %q", name)
	}
	return fmt.Sprintf("the slot %q under the key %q", name, key)
}
