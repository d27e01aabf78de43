package schema

import "fmt"

// Ceilings on what one subschema applies to one value, through references and
// combinators such as "allOf".
const (
	maxFanOut = 2 * maxSubschemas // in all, counting repeats
	maxChain  = 64                // one within another
)

// checkFanOut refuses references that would loop, or multiply, on any value at
// all. Those that do so only on a nested value meet the [validator]'s bound.
func (o *outline) checkFanOut() error {
	reaches := make([]reach, len(o.subschemas))
	for _, s := range o.subschemas {
		if err := measure(s, reaches); err != nil {
			return err
		}
	}
	return nil
}

// A reach is what a subschema applies to one value, itself included.
type reach struct {
	fanOut, chain int
	measuring     bool
}

func measure(s *subschema, reaches []reach) error {
	r := &reaches[s.index]
	switch {
	case r.measuring:
		return s.refuse(`references lead back here without stepping into a property or item`)
	case r.fanOut > 0:
		return nil
	}
	*r = reach{fanOut: 1, chain: 1, measuring: true}
	for _, sub := range s.inPlace {
		if err := measure(sub, reaches); err != nil {
			return err
		}
		r.fanOut += reaches[sub.index].fanOut
		r.chain = max(r.chain, reaches[sub.index].chain+1)
	}
	r.measuring = false
	switch {
	case r.fanOut > maxFanOut:
		return s.refuse(fmt.Sprintf("references multiply past the ceiling of %d subschemas for one value", maxFanOut))
	case r.chain > maxChain:
		return s.refuse(fmt.Sprintf("references and combinators nest past the ceiling of %d for one value", maxChain))
	}
	return nil
}
