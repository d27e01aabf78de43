package contract

import "fmt"

// A Dialect is where one provider's structured output differs from another's.
type Dialect struct {
	AllRequired bool // so an optional property must be a nullable one
	Recursive   bool
	Most        Size // zero where there is no limit
}

// Size is what providers count in a schema.
type Size struct{ Properties, Optional, Unions, Constants, Depth int }

// mostParts stops references that multiply as they are written out.
const mostParts = 20_000

func (s Size) within(most Size) error {
	for _, count := range []struct {
		got, most int
		what      string
	}{
		{s.Properties, most.Properties, "properties"},
		{s.Optional, most.Optional, "optional properties"},
		{s.Unions, most.Unions, "unions"},
		{s.Constants, most.Constants, "enum values"},
		{s.Depth, most.Depth, "levels of objects"},
	} {
		if count.most > 0 && count.got > count.most {
			return fmt.Errorf("it has %d %s, and the provider takes %d", count.got, count.what, count.most)
		}
	}
	return nil
}
