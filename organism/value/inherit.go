package value

// fewParts is how many parts a constructor will look at for what they remember.
const fewParts = 32

// madeOf tells a new list or object what its parts know already. So a large value
// can be wrapped and unwrapped again and again at no more cost than copying it.
func (v Value) madeOf(parts int, part func(int) Value) Value {
	if v.memo == nil || v.memo.broken != nil || parts > fewParts {
		return v
	}
	v.inheritDepth(parts, part)
	if v.Size() > 8*memoSize {
		v.memo.indexOnce.Do(func() { v.memo.parts = v.placed(parts, part) })
	}
	return v
}

func (v Value) inheritDepth(parts int, part func(int) Value) {
	deepest := int32(0)
	for i := range parts {
		if p := part(i); p.memo == nil {
			deepest = max(deepest, int32(depthOf(p.text, 8)))
		} else if known := p.memo.depth.Load(); known > 0 {
			deepest = max(deepest, known)
		} else {
			return
		}
	}
	if deepest < MaxDepth {
		v.memo.depth.Store(deepest + 1)
	}
}

// placed finds the parts in the text of v by their sizes, without scanning them.
func (v Value) placed(parts int, part func(int) Value) []Member {
	placed, rest := make([]Member, 0, parts), v.text[1:]
	for i := range parts {
		given := part(i)
		if given.IsZero() {
			continue
		}
		var m Member
		if v.Kind() == KindObject {
			m.Name, rest = cutName(rest)
		}
		if m.Value = fromCanonical(rest[:given.Size()]); given.memo != nil && m.Value.memo != nil {
			m.Value.memo.depth.Store(given.memo.depth.Load())
		}
		placed, rest = append(placed, m), rest[given.Size()+1:]
	}
	return placed
}
