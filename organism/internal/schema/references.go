package schema

import (
	"net/url"
	"strings"
)

// A resource is the root or a subschema with an "$id", with all in it but other resources.
type resource struct {
	url     *url.URL
	outer   *resource
	dynamic map[string]*subschema // by "$dynamicAnchor", or by recursiveAnchor
}

// recursiveAnchor is the name that "$recursiveAnchor" gives. No other anchor can have it.
const recursiveAnchor = "#"

// A reference is a "$ref" or one of its dynamic kin.
type reference struct {
	keyword string
	target  *subschema
	anchor  string // if it is dynamic
}

// within returns the target, given the resources that led here, outermost first.
func (r reference) within(scope []*resource) *subschema {
	if r.anchor != "" {
		for _, entered := range scope {
			if s := entered.dynamic[r.anchor]; s != nil {
				return s
			}
		}
	}
	return r.target
}

// resolve returns the URL that a keyword of s names, and apart from it the fragment.
func (s *subschema) resolve(keyword string) (named *url.URL, fragment string, err error) {
	written := s.value.Get(keyword)
	ref, err := url.Parse(written.TextOrEmpty())
	if err != nil {
		return nil, "", s.refuse(written.Excerpt()+" is not a valid URI", keyword)
	}
	named = s.resource.url.ResolveReference(ref)
	named.Fragment, named.RawFragment = "", ""
	return named, ref.Fragment, nil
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
	isResource := s.index == 0
	if s.has("$id") && (isResource || !s.onlyRefers) {
		named, anchor, err := s.resolve("$id")
		if err != nil {
			return err
		}
		s.resource, isResource = &resource{url: named, outer: s.resource}, true
		// Older drafts write an anchor as the fragment of an "$id".
		if err := claim(strings.TrimSuffix(named.String()+"#"+anchor, "#"), "$id"); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor, ok := s.value.Get(keyword).Text(); ok {
			if err := claim(s.resource.url.String()+"#"+anchor, keyword); err != nil {
				return err
			}
		}
	}
	if anchor, ok := s.value.Get("$dynamicAnchor").Text(); ok {
		o.addDynamic(s, anchor)
	}
	if recurs, _ := s.value.Get("$recursiveAnchor").Bool(); recurs && isResource {
		o.addDynamic(s, recursiveAnchor)
	}
	return nil
}

func (o *outline) addDynamic(s *subschema, anchor string) {
	if s.resource.dynamic == nil {
		s.resource.dynamic = make(map[string]*subschema)
	}
	s.resource.dynamic[anchor] = s
	o.targets = append(o.targets, s)
}

var referring = []string{"$ref", "$recursiveRef", "$dynamicRef"}

// linkReferences makes sure that every reference names a subschema of this
// schema. A dynamic one is linked to its default target.
func (o *outline) linkReferences() error {
	for _, s := range o.subschemas {
		for _, keyword := range referring {
			if o.draft < introduced[keyword] || !s.has(keyword) {
				continue
			}
			ref, err := o.reference(s, keyword)
			if err != nil {
				return err
			}
			s.references, s.inPlace = append(s.references, ref), append(s.inPlace, ref.target)
			o.targets = append(o.targets, ref.target)
			o.needsContext = o.needsContext || ref.anchor != ""
		}
	}
	return nil
}

func (o *outline) reference(s *subschema, keyword string) (reference, error) {
	named, fragment, err := s.resolve(keyword)
	if err != nil {
		return reference{}, err
	}
	written := s.value.Get(keyword).Excerpt()
	root, inside := o.byURL[named.String()]
	if !inside {
		return reference{}, s.refuse(written+` is outside this schema; copy it into "$defs"`, keyword)
	}
	target := o.byURL[named.String()+"#"+fragment]
	if fragment == "" || fragment[0] == '/' {
		target = o.byPointer[joinPointer(root.pointer)+fragment]
	}
	if target == nil {
		return reference{}, s.refuse(written+` names no subschema; define it in "$defs"`, keyword)
	}
	anchor := fragment
	if keyword == "$recursiveRef" {
		anchor = recursiveAnchor
	}
	if keyword == "$ref" || target.resource.dynamic[anchor] != target {
		anchor = ""
	}
	return reference{keyword, target, anchor}, nil
}
