package scheduler

// An each with a concurrency lets only that many items have requests out at
// once. This changes when requests go out, never which ones are made. An item
// holds its permit only while it has some out, so one that waits for a person
// or a slot holds up no other; and the earliest item always gets the next.

// A permit is one item's share of the limit.
type permit struct {
	out   int            // requests from inside the item that are in flight
	held  queue[*effect] // requests that wait for the item to get a permit
	waits bool           // the item is among those of permits.waiting
}

// permits is the limit of one each.
type permits struct {
	limit, taken int
	waiting      queue[*frame]
}

// takePermits gets a permit for every item around the effect, or else leaves
// the effect with the first item that cannot have one.
func (e *effect) takePermits(unsent *queue[*effect]) bool {
	for f := e.at.frame; f.parent != nil; f = f.parent.at.frame {
		if p := &f.parent.permits; p.limit > 0 && f.permit.out == 0 && p.taken == p.limit {
			if !f.permit.waits {
				f.permit.waits = true
				p.waiting.push(place{f, frameStart}, f)
			}
			f.permit.held.push(e.at, e)
			return false
		}
	}
	for f := e.at.frame; f.parent != nil; f = f.parent.at.frame {
		if f.permit.out++; f.permit.out == 1 {
			f.parent.permits.taken++
		}
		for !f.permit.held.empty() {
			unsent.push(f.permit.held.pop())
		}
	}
	e.holdsPermits = true
	return true
}

func (e *effect) returnPermits(unsent *queue[*effect]) {
	if !e.holdsPermits {
		return
	}
	e.holdsPermits = false
	for f := e.at.frame; f.parent != nil; f = f.parent.at.frame {
		if f.permit.out--; f.permit.out == 0 {
			f.parent.permits.taken--
			f.parent.wakeItem(unsent)
		}
	}
}

// wakeItem queues the first request of the first item that waits, if a permit
// is free. The item's others follow once that one has taken it.
func (n *nest) wakeItem(unsent *queue[*effect]) {
	for p := &n.permits; !p.waiting.empty() && p.taken < p.limit; {
		if _, item := p.waiting.first(); item.permit.held.empty() {
			item.permit.waits = false
			p.waiting.pop()
		} else {
			at, e := item.permit.held.pop()
			e.wokenBy = n
			unsent.push(at, e)
			return
		}
	}
}
