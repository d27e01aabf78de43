package cells

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

func format(in organism.Inputs) (value.Value, error) {
	return value.Text(in.Text("prefix") + reshape.AsText(in.Get("value"))), nil
}

func tag(in organism.Inputs) (value.Value, error) {
	return value.Text(upper(in.Text("tag")) + ": " + reshape.AsText(in.Get("value"))), nil
}

func upper(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s) // which knows that ß is SS
}

// A page is text that stops growing at the ceiling on a value, so that a fn
// that repeats its input fails before it fills the memory.
type page struct {
	text strings.Builder
	full bool
}

func (p *page) add(s string) {
	if p.full = p.full || p.text.Len()+len(s) > value.MaxSize; !p.full {
		p.text.WriteString(s)
	}
}

func (p *page) value() (value.Value, error) {
	if p.full {
		return value.Value{}, organism.Failf(organism.BudgetExhausted, "the text is %v", value.ErrTooLarge)
	}
	return value.Text(p.text.String()), nil
}

func join(in organism.Inputs) (value.Value, error) {
	sep, given := in.Get("sep").Text()
	if !given {
		sep = "\n"
	}
	var joined page
	before := ""
	for item := range in.Get("items").Items() {
		joined.add(before)
		joined.add(reshape.AsText(item))
		before = sep
	}
	return joined.value()
}

// template fills in {{a.b.0}}, and {{.}} for the data as a whole. What it fills
// in is never read as a template again.
func template(in organism.Inputs) (value.Value, error) {
	data, err := merge(in.Get("data"))
	if err != nil {
		return value.Value{}, err
	}
	var filled page
	for rest := in.Text("template"); !filled.full; {
		literal, after, opens := strings.Cut(rest, "{{")
		if filled.add(literal); !opens {
			break
		}
		field, after, closes := strings.Cut(after, "}}")
		if !closes {
			return value.Value{}, errors.New(`a {{ is never closed; write {{"{{"}} for the braces themselves`)
		}
		v := lookUp(data, strings.TrimSpace(field))
		if v.IsZero() {
			return value.Value{}, fmt.Errorf("the data has no field %s", value.Text(strings.TrimSpace(field)).Excerpt())
		}
		filled.add(reshape.AsText(v))
		rest = after
	}
	return filled.value()
}

// merge joins the objects that several edges brought. One value of any kind
// stands for itself.
func merge(deliveries value.Value) (value.Value, error) {
	if deliveries.Len() == 1 {
		return deliveries.Index(0), nil
	}
	var members []value.Member
	seen := map[string]bool{}
	for object := range deliveries.Items() {
		if object.Kind() != value.KindObject {
			return value.Value{}, fmt.Errorf(`data from several edges must be objects, and one is %s; name it with a select such as {"name": value}`, object.Kind())
		}
		for name, v := range object.Members() {
			if seen[name] {
				return value.Value{}, fmt.Errorf("two objects in data have the field %s", value.Text(name).Excerpt())
			}
			seen[name] = true
			members = append(members, value.Member{Name: name, Value: v})
		}
	}
	return value.Object(members...), nil
}

func lookUp(data value.Value, field string) value.Value {
	switch field {
	case ".":
		return data
	case `"{{"`:
		return value.Text("{{")
	}
	for step := range strings.SplitSeq(field, ".") {
		if i, err := strconv.Atoi(step); err == nil && data.Kind() == value.KindList {
			data = data.Index(i)
		} else {
			data = data.Get(step)
		}
	}
	return data
}

func parseJSON(in organism.Inputs) (value.Value, error) { return value.Parse([]byte(in.Text("text"))) }

func printJSON(in organism.Inputs) (value.Value, error) {
	indent := in.Get("indent")
	width, whole := indent.Int()
	if !indent.IsZero() && (!whole || width < 0 || width > 8) {
		return value.Value{}, fmt.Errorf("indent is %s, not a whole number from 0 to 8", indent.Excerpt())
	}
	if width == 0 {
		return value.Text(in.Get("value").String()), nil
	}
	var printed page
	printed.addIndented(in.Get("value"), "\n", strings.Repeat(" ", int(width)))
	return printed.value()
}

// addIndented lays JSON out by a rule of our own, because receipts depend on it.
func (p *page) addIndented(v value.Value, margin, indent string) {
	text := v.String()
	if p.full || v.Len() == 0 {
		p.add(text)
		return
	}
	inner, before := margin+indent, text[:1]
	part := func(label string, v value.Value) {
		p.add(before + inner + label)
		p.addIndented(v, inner, indent)
		before = ","
	}
	for item := range v.Items() {
		part("", item)
	}
	for name, member := range v.Members() {
		part(value.Text(name).String()+": ", member)
	}
	p.add(margin + text[len(text)-1:])
}
