package schema

import (
	"fmt"
	"net/url"
	"strings"
)

// Ceilings on what one subschema applies to one value, through references and
// combinators such as "allOf".
const (
	maxFanOut = 2 * maxSubschemas // in all, counting repeats
	maxChain  = 64                // one within another
)

// resolve returns the resource that a keyword of s names, and the fragment.
func (s *subschema) resolve(keyword string) (resource *url.URL, fragment string, err error) {
	written := s.value.Get(keyword)
	ref, err := url.Parse(written.TextOrEmpty())
	if err != nil {
		return nil, "", s.refuse(written.Excerpt()+" is not a valid URI", keyword)
	}
	resource = s.base.ResolveReference(ref)
	resource.Fragment, resource.RawFragment = "", ""
	return resource, ref.Fragment, nil
}

// addNames records the URLs by which a reference can name s.
func (o *outline) addNames(s *subschema) error {
	claim := func(name, keyword string) error {
		if other, taken := o.byURL[name]; taken && other != s {
			return s.refuse("another subschema is already named "+s.value.Get(keyword).Excerpt(), keyword)
		}
		o.byURL[name] = s
		return nil
	}
	if !s.value.Get("$id").IsZero() {
		resource, anchor, err := s.resolve("$id")
		if err != nil {
			return err
		}
		s.base = resource
		// Older drafts write an anchor as the fragment of an "$id".
		if err := claim(strings.TrimSuffix(resource.String()+"#"+anchor, "#"), "$id"); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor, ok := s.value.Get(keyword).Text(); ok {
			if err := claim(s.base.String()+"#"+anchor, keyword); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkReferences makes sure that every reference names a subschema of this
// schema. A dynamic one is linked to its default target.
func (o *outline) linkReferences() error {
	for _, s := range o.subschemas {
		for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
			if s.value.Get(keyword).IsZero() {
				continue
			}
			target, err := o.target(s, keyword)
			if err != nil {
				return err
			}
			s.inPlace = append(s.inPlace, target)
		}
	}
	return nil
}

func (o *outline) target(s *subschema, keyword string) (*subschema, error) {
	resource, fragment, err := s.resolve(keyword)
	if err != nil {
		return nil, err
	}
	written := s.value.Get(keyword).Excerpt()
	root, inside := o.byURL[resource.String()]
	if !inside {
		return nil, s.refuse(written+` is outside this schema; copy it into "$defs"`, keyword)
	}
	target := o.byURL[resource.String()+"#"+fragment]
	if fragment == "" || fragment[0] == '/' {
		target = o.byPointer[joinPointer(root.pointer)+fragment]
	}
	if target == nil {
		return nil, s.refuse(written+` names no subschema; define it in "$defs"`, keyword)
	}
	return target, nil
}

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
