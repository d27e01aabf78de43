package scheduler

// An each with a concurrency lets only that many items have requests out at
// once. This changes when requests go out, never which ones are made. An item
// holds its permit only while it has some out, so one that waits for a person
// or a slot holds up no other; and the earliest item always gets the next.

// A permit is one item's share of the limit.
type permit struct {
	out  int       // requests from inside the item that are in flight
	held []*effect // requests that wait for the item to get a permit
}

// permits is the limit of one each.
type permits struct {
	limit, taken int
	waiting      queue[*frame]
}

// takePermits gets a permit for every item around the effect, or else leaves
// the effect with the first item that cannot have one.
func (e *effect) takePermits() bool {
	for f := e.at.frame; f.parent != nil; f = f.parent.at.frame {
		if p := &f.parent.permits; p.limit > 0 && f.permit.out == 0 && p.taken == p.limit {
			if len(f.permit.held) == 0 {
				p.waiting.push(place{f, frameStart}, f)
			}
			f.permit.held = append(f.permit.held, e)
			return false
		}
	}
	for f := e.at.frame; f.parent != nil; f = f.parent.at.frame {
		if f.permit.out++; f.permit.out == 1 {
			f.parent.permits.taken++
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

// wakeItem queues the requests of the first item that waits, if a permit is free.
func (n *nest) wakeItem(unsent *queue[*effect]) {
	if n.permits.waiting.empty() || n.permits.taken == n.permits.limit {
		return
	}
	_, item := n.permits.waiting.pop()
	for _, e := range item.permit.held {
		e.wokenBy = n
		unsent.push(e.at, e)
	}
	item.permit.held = nil
}
