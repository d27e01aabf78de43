package document

import (
	"cmp"
	"math"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Checker reads typed fields, and collects problems instead of stopping at the
// first. A missing node yields the zero value and no problem. Null is a value
// of the wrong type, never a way to leave something out.
type Checker struct {
	Problems   Problems
	Code       string // given to the problems that have none
	Vocabulary Vocabulary

	misspelt map[place]bool // keys that Object has offered as corrections
}

// Add records a problem.
func (c *Checker) Add(p Problem) {
	p.Code = cmp.Or(p.Code, c.Code)
	c.Problems = append(c.Problems, p)
}

// Object reports whether n is an object. If keys are given, any other key is a
// problem, though the result is still true.
func (c *Checker) Object(n Node, keys ...string) bool {
	if !c.is(n, value.KindObject) {
		return false
	}
	if len(keys) == 0 {
		return true
	}
	for key := range n.Value.Members() {
		if !slices.Contains(keys, key) {
			c.unknownKey(n, key, keys)
		}
	}
	return true
}

func (c *Checker) unknownKey(object Node, key string, known []string) {
	meant, found := c.Vocabulary.meant(key, known)
	hint := didYouMean(meant)
	if !found {
		hint = cmp.Or(c.Vocabulary.Advice[key], Suggest(key, known))
	}
	c.Add(object.Get(key).KeyProblem("unknown key %s", quote(key)).WithHint(hint))
	if found {
		if c.misspelt == nil {
			c.misspelt = make(map[place]bool)
		}
		c.misspelt[object.Get(meant).place] = true
	}
}

// Require reports whether n is an object that has all the keys. Each that it
// lacks is a problem, unless [Checker.Object] has already reported it misspelt.
func (c *Checker) Require(n Node, keys ...string) bool {
	if !c.is(n, value.KindObject) {
		return false
	}
	complete := true
	for _, key := range keys {
		if !n.Value.Get(key).IsZero() {
			continue
		}
		complete = false
		if !c.misspelt[n.Get(key).place] {
			c.Add(n.Problem("the key %s is missing", quote(key)))
		}
	}
	return complete
}

// List reports whether n is a list.
func (c *Checker) List(n Node) bool { return c.is(n, value.KindList) }

// Text returns the text at n.
func (c *Checker) Text(n Node) string {
	c.is(n, value.KindText)
	text, _ := n.Value.Text()
	return text
}

// Bool returns the boolean at n.
func (c *Checker) Bool(n Node) bool {
	b, ok := n.Value.Bool()
	if !ok && !n.Missing() {
		c.Add(n.Problem("expected true or false, got %s", describe(n)))
	}
	return b
}

// Int returns the integer at n, or 0 if it is not from least to most.
func (c *Checker) Int(n Node, least, most int64) int64 {
	i, ok := n.Value.Int()
	switch {
	case n.Missing() || ok && least <= i && i <= most:
		return i
	case most == math.MaxInt64:
		c.Add(n.Problem("expected a whole number from %d up, got %s", least, describe(n)))
	default:
		c.Add(n.Problem("expected a whole number from %d to %d, got %s", least, most, describe(n)))
	}
	return 0
}

// OneOf returns the text at n, or "" if it is none of the names.
func (c *Checker) OneOf(n Node, names ...string) string {
	text, isText := n.Value.Text()
	switch {
	case n.Missing() || isText && slices.Contains(names, text):
		return text
	case isText:
		hint := Suggest(text, names)
		if meant, found := c.Vocabulary.meant(text, names); found {
			hint = didYouMean(meant)
		}
		c.Add(n.Problem("unknown value %s", quote(text)).WithHint(hint))
	default:
		c.Add(n.Problem("expected text, got %s", describe(n)).WithHint(Suggest("", names)))
	}
	return ""
}

func (c *Checker) is(n Node, want value.Kind) bool {
	got := n.Value.Kind()
	if got == want || n.Missing() {
		return got == want
	}
	p := n.Problem("expected %s, got %s", want, describe(n))
	if want == value.KindText && (got == value.KindNumber || got == value.KindBool) {
		p.Hint = "put it in quotes: " + quote(n.literal())
	}
	c.Add(p)
	return false
}

// describe names a value that is not what was expected.
func describe(n Node) string {
	switch kind := n.Value.Kind(); kind {
	case value.KindBool, value.KindNumber:
		return n.literal()
	case value.KindText:
		text, _ := n.Value.Text()
		return "the text " + quote(text)
	default:
		return kind.String()
	}
}
