package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A column of a table fills one key of a case, or one member of its args or expect.
type column struct {
	key, member string
	port        *organism.Port // nil if no entrant has it
	hasNumbers  bool           // so that a word among them, such as n/a, is more likely a gap than text
}

// table reads cases from CSV, by the rules of the fn that manifests use.
func (c *caseReader) table(path, text string) error {
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return fmt.Errorf("line %d is not UTF-8; save the file as CSV UTF-8", i+1)
		}
	}
	rows, err := cells.Builtins().Fn("parse-csv.v1").Run(organism.Inputs{{Name: "text", Value: value.Text(text)}})
	if err != nil {
		return err
	}
	columns, taken := map[string]column{}, map[[2]string]string{}
	for header := range rows.Index(0).Members() {
		if strings.HasPrefix(header, "#") {
			continue
		}
		col, err := c.column(header)
		if err != nil {
			return err
		}
		if err := c.refuseShadow(header, col, rows.Index(0)); err != nil {
			return err
		}
		for row := range rows.Items() {
			field, _ := value.Parse([]byte(row.Get(header).TextOrEmpty())) // or it is no number
			if _, col.hasNumbers = field.Float(); col.hasNumbers {
				break
			}
		}
		if other, twice := taken[[2]string{col.key, col.member}]; twice {
			return fmt.Errorf("the columns %q and %q say the same thing; remove one", other, header)
		}
		columns[header], taken[[2]string{col.key, col.member}] = col, header
	}
	for i, row := range slices.Collect(rows.Items()) {
		if c.isDone() {
			break
		}
		one, label := value.Object(), fmt.Sprintf("row %d", i+1)
		place := func(p *document.Problem) { p.File, p.Path = path, label+" after the header" }
		c.placing(place, func() {
			for header, field := range row.Members() {
				col, isRead := columns[header]
				if !isRead {
					continue
				}
				v, err := col.read(field.TextOrEmpty())
				if err != nil {
					c.Add(document.Problem{Message: fmt.Sprintf("the column %q: %v", header, err)})
					return
				}
				if col.member != "" {
					v = orEmpty(one.Get(col.key)).With(col.member, v)
				}
				one = one.With(col.key, v)
			}
			c.add(document.FromValue(path, one).Root())
		})
	}
	return nil
}

// column finds what a header names, in any case of letters. Without "args." or
// "expect." before it, a name is looked for in the entrants' interfaces.
func (c *caseReader) column(header string) (column, error) {
	prefix, name, hasPrefix := strings.Cut(header, ".")
	if prefix = strings.ToLower(prefix); !hasPrefix || prefix != "args" && prefix != "expect" {
		prefix, name = "", header
	}
	known := []string{"id", "split", "judge", "note"}
	var found []column
	if key := strings.ToLower(name); prefix == "" && slices.Contains(known, key) {
		return column{key: key}, nil
	}
	for _, e := range c.plan.Entrants {
		o := e.Organism
		for i, b := range slices.Concat(o.Inputs, o.Outputs) {
			key := "args"
			if i >= len(o.Inputs) {
				key = "expect"
			}
			if known = append(known, b.Name); strings.EqualFold(b.Name, name) && cmp.Or(prefix, key) == key {
				found = append(found, column{key: key, member: b.Name, port: o.Port(b.End)})
			}
		}
	}
	if exact := slices.DeleteFunc(slices.Clone(found), func(col column) bool { return col.member != name }); len(exact) > 0 {
		found = exact
	}
	switch {
	case len(found) == 0 && prefix != "":
		return column{key: prefix, member: name}, nil
	case len(found) == 0:
		slices.Sort(known)
		return column{}, document.Problem{
			Message: fmt.Sprintf("the column %q names no input or output", header),
			Hint:    cmp.Or(document.Suggest(header, slices.Compact(known)), "see the organisms' interfaces") + "; write args.NAME or expect.NAME for any other, or put # before a name to leave its column out",
		}
	case slices.ContainsFunc(found, func(col column) bool { return col.key != found[0].key }):
		return column{}, fmt.Errorf("the column %q names both an input and an output; write args.%[1]s or expect.%[1]s", header)
	}
	return found[0], nil
}

// refuseShadow refuses a column such as "note" if an input or output of that name
// has no column of its own, since it would then go without the values meant for it.
func (c *caseReader) refuseShadow(header string, col column, row value.Value) error {
	if col.member != "" {
		return nil
	}
	for _, key := range []string{"args", "expect"} {
		full := key + "." + header
		shadowed, _ := c.column(full) // which no header with a prefix fails
		hasOwn := false
		for other := range row.Members() {
			hasOwn = hasOwn || strings.EqualFold(other, full)
		}
		if shadowed.port != nil && !hasOwn {
			return fmt.Errorf("the column %q could be the case's own %s, or %s; rename it to the latter, or add a column of that name", header, col.key, full)
		}
	}
	return nil
}

// read makes a value of a field, by the type of its port. It is absent if the field says nothing.
func (col column) read(field string) (value.Value, error) {
	trimmed := strings.TrimSpace(field)
	isText := col.port != nil && col.port.Type != organism.JSON && !col.port.Many
	switch {
	case isText && col.port.Type == organism.Text && col.key == "args" && col.port.Required():
		return value.Text(trimmed), nil
	case trimmed == "":
		return value.Value{}, nil
	case col.key == "split":
		return value.Text(strings.ToLower(trimmed)), nil
	case isText || col.member == "":
		return value.Text(trimmed), nil
	case strings.EqualFold(trimmed, "true") || strings.EqualFold(trimmed, "false"): // as a spreadsheet writes them
		trimmed = strings.ToLower(trimmed)
	}
	v, err := value.Parse([]byte(trimmed))
	if first, _ := utf8.DecodeRuneInString(trimmed); err != nil && unicode.IsLetter(first) && !col.hasNumbers {
		return value.Text(trimmed), nil
	} else if err != nil { // such as 1,5 or 007, which could be meant either way
		return v, fmt.Errorf("%s is not JSON; write a number as 1234.5, and put text in JSON's quotes", value.Text(field).Excerpt())
	}
	return v, nil
}
