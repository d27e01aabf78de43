package document

// An origin is where and how a value was written.
type origin struct {
	key     position // of a member; for any other value, the same as value
	value   position
	literal string // of a number or boolean
}

// A spot is a value's part of the source. Spots form a tree that is unfolded
// one level at a time, and only along the paths that someone asks about.
type spot struct {
	origin
	name string // of a member

	unfold func() []spot // finds the parts of a list or object; nil once it has
	parts  []spot        // in written order
	byName map[string]*spot
}

func (s *spot) unfolded() []spot {
	if s.unfold != nil {
		s.parts, s.unfold = s.unfold(), nil
	}
	return s.parts
}

// member returns nil if there is no such member.
func (s *spot) member(name string) *spot {
	if s.byName == nil {
		parts := s.unfolded()
		s.byName = make(map[string]*spot, len(parts))
		for i := range parts {
			s.byName[parts[i].name] = &parts[i]
		}
	}
	return s.byName[name]
}

func (p place) hasSource() bool { return p.doc != nil && p.doc.source != nil }

// origin returns the zero origin if the document has no source.
func (p place) origin() origin {
	if !p.hasSource() {
		return origin{}
	}
	p.doc.mu.Lock()
	defer p.doc.mu.Unlock()
	return p.spot().origin
}

func (p place) partSpots() []spot {
	p.doc.mu.Lock()
	defer p.doc.mu.Unlock()
	return p.spot().unfolded()
}

// spot returns the spot at p, or its parent's if the member is missing. The
// caller holds the document's lock.
func (p place) spot() *spot {
	at := p.doc.source
	for s := range p.steps() {
		if s.index != inObject {
			at = &at.unfolded()[s.index]
		} else if member := at.member(s.name); member != nil {
			at = member
		}
	}
	return at
}
