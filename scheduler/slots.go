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
	lanes    []*lane
	anyKey   bool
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
		cell := at.cell()
		for _, use := range cell.Slots {
			keyless := cell.Slot != nil && organism.PortIndex(cell.Inputs, "key") < 0
			f.claims[rank] = append(f.claims[rank], s.claim(at, use, "", !keyless))
		}
		s.narrow(at)
	}
	if f.parent != nil && f.parent.at.cell().Kind == organism.KindRepeat {
		for _, use := range f.organism.Slots() { // on behalf of the rounds to come
			f.claims[len(f.cells)] = append(f.claims[len(f.cells)], s.claim(place{f, frameEnd}, use, "", true))
		}
	}
}

func (s *slotOrder) claim(at place, use organism.SlotUse, key string, anyKey bool) *claim {
	c := &claim{anyKey: anyKey}
	c.lanes = append(c.lanes, s.lane(laneID{use.Name, key, anyKey, false}))
	if use.Write {
		c.lanes = append(c.lanes, s.lane(laneID{use.Name, key, anyKey, true}))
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

// narrow confines the claim of a slot cell to its key, if that is now known.
func (s *slotOrder) narrow(at place) {
	f := at.frame
	if f.claims == nil || at.cell().Slot == nil || !f.claims[at.rank][0].anyKey {
		return
	}
	edges := at.cell().Edges
	keyEdge := &edges[len(edges)-1] // "key" sorts after "data"
	if keyEdge.Literal.IsZero() && f.cells[keyEdge.From.Cell].status < committed {
		return
	}
	// Without a key the cell will touch no slot, and any claim will do.
	key, _ := f.passed(keyEdge)
	if !key.IsZero() {
		key, _ = keyEdge.Project(key)
	}
	s.release(f, at.rank)
	f.claims[at.rank] = []*claim{s.claim(at, at.cell().Slot.SlotUse, textOf(key), false)}
}

func (s *slotOrder) release(f *frame, rank int32) {
	if f.claims == nil {
		return
	}
	for _, c := range f.claims[rank] {
		c.released = true
		s.changed = append(s.changed, c.lanes...)
	}
	f.claims[rank] = nil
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

func (r *Request) slotKey() string { return textOf(r.Body.Get("key")) }

func textOf(v value.Value) string {
	text, _ := v.Text()
	return text
}
