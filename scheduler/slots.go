package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A slotOrder makes cells that touch one slot, where one of them writes, do so
// in declared order. Like permits, it changes only when requests go out.
//
// Every cell that may touch a slot has a claim on it from the moment that its
// frame opens. A request is held while an earlier claim conflicts with it. Only
// the slot's own requests wait, so the rest of each item runs in parallel.
type slotOrder struct {
	lanes   map[laneID]*lane
	changed []*lane
}

type claim struct {
	use      organism.SlotUse
	lanes    []*lane
	released bool
}

// A laneID selects claims on one key of a slot, or those whose key is not yet
// known. Reads wait in the lanes of writers, and writes in the lanes of all.
type laneID struct {
	slot, key   string
	anyKey      bool
	onlyWriters bool
}

type lane struct {
	claims queue[*claim]
	held   queue[*effect]
}

func (s *slotOrder) claimFrame(f *frame) {
	if len(f.organism.Slots()) == 0 {
		return
	}
	f.claims = make([][]*claim, len(f.cells)+1)
	for rank := range f.organism.Cells {
		at := place{f, int32(rank)}
		for _, use := range at.cell().Slots {
			f.claims[rank] = append(f.claims[rank], s.claim(at, use))
		}
		s.narrow(at)
	}
	// A round also claims on behalf of the rounds to come.
	if n := f.parent; n != nil && n.at.cell().Kind == organism.KindRepeat && f.index()+1 < n.at.cell().Child.MaxRounds {
		for _, use := range n.at.cell().Slots {
			if use.KeyFrom >= 0 {
				use = withKey(use, n.inputs[use.KeyFrom])
			}
			f.claims[len(f.cells)] = append(f.claims[len(f.cells)], s.claim(place{f, frameEnd}, use))
		}
	}
}

// withKey fixes the key of a use, unless a default may yet stand in for it.
func withKey(use organism.SlotUse, key value.Value) organism.SlotUse {
	if !key.IsZero() {
		use.KeyFrom, use.Key = organism.FixedKey, key.TextOrEmpty()
	}
	return use
}

func (s *slotOrder) claim(at place, use organism.SlotUse) *claim {
	c := &claim{use: use}
	id := laneID{slot: use.Name, key: use.Key, anyKey: use.KeyFrom != organism.FixedKey}
	c.lanes = append(c.lanes, s.lane(id))
	if id.onlyWriters = use.Write; use.Write {
		c.lanes = append(c.lanes, s.lane(id))
	}
	for _, l := range c.lanes {
		l.claims.push(at, c)
	}
	return c
}

func (s *slotOrder) lane(id laneID) *lane {
	if s.lanes == nil {
		s.lanes = map[laneID]*lane{}
	}
	if s.lanes[id] == nil {
		s.lanes[id] = new(lane)
	}
	return s.lanes[id]
}

// narrow confines each claim of a cell to its key, if that is now known.
func (s *slotOrder) narrow(at place) {
	f := at.frame
	if f.claims == nil {
		return
	}
	for i, c := range f.claims[at.rank] {
		if c.use.KeyFrom < 0 {
			continue
		}
		edge := at.cell().EdgeInto(c.use.KeyFrom)
		if edge == nil || edge.Literal.IsZero() && f.cells[edge.From.Cell].status < committed {
			continue
		}
		key, _ := f.passed(edge) // an error will fail the cell before it touches a slot
		if !key.IsZero() {
			key, _ = edge.Project(key)
		}
		use := c.use
		use.KeyFrom = organism.AnyKey // if there is none, nothing more will be learnt
		s.drop(c)
		f.claims[at.rank][i] = s.claim(at, withKey(use, key))
	}
}

func (s *slotOrder) release(f *frame, rank int32) {
	if f.claims == nil {
		return
	}
	for _, c := range f.claims[rank] {
		s.drop(c)
	}
	f.claims[rank] = nil
}

func (s *slotOrder) drop(c *claim) {
	c.released = true
	s.changed = append(s.changed, c.lanes...)
}

// holds keeps a slot's request back if an earlier claim conflicts with it.
func (s *slotOrder) holds(e *effect) bool {
	if e.Kind != receipt.KindSlotRead && e.Kind != receipt.KindSlotWrite {
		return false
	}
	slot, reads := e.request.Cell.Slot.Name, e.Kind == receipt.KindSlotRead
	for _, id := range []laneID{{slot, "", true, reads}, {slot, e.request.slotKey(), false, reads}} {
		if l := s.lanes[id]; l != nil && l.claimedBefore(e.at) {
			l.held.push(e.at, e)
			return true
		}
	}
	return false
}

// wake queues again the requests that released claims were holding. It runs
// when no cell is ready, so that a child has by then taken over the claims
// that its parent gave up.
func (s *slotOrder) wake(unsent *queue[*effect]) {
	for _, l := range s.changed {
		for !l.held.empty() {
			if at, _ := l.held.first(); l.claimedBefore(at) {
				break
			}
			unsent.push(l.held.pop())
		}
	}
	s.changed = s.changed[:0]
}

func (l *lane) claimedBefore(p place) bool {
	for !l.claims.empty() {
		if at, c := l.claims.first(); !c.released {
			return at.before(p)
		}
		l.claims.pop()
	}
	return false
}

func (r *Request) slotKey() string { return r.Body.Get("key").TextOrEmpty() }
