package cells

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// sepLine is how a file tells Excel its delimiter.
	sepLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?(?m:$)`)
)

func parseCSV(in organism.Inputs) (value.Value, error) {
	text := lineEnds.Replace(strings.TrimPrefix(in.Text("text"), "\uFEFF"))
	delimiter, given := in.Get("delimiter").Text()
	if stated := sepLine.FindStringSubmatch(text); stated != nil {
		text = text[len(stated[0]):] // the line break stays, and so do the numbers of lines
		if !given {
			delimiter, given = stated[1], true
		}
	}
	comma, size := utf8.DecodeRuneInString(delimiter)
	switch {
	case !given:
		return guessTable(text)
	case size != len(delimiter) || strings.ContainsRune("\x00\"\r\n\uFFFD", comma):
		return value.Value{}, fmt.Errorf("the delimiter %s is not one character that can part fields", value.Text(delimiter).Excerpt())
	}
	return readTable(text, comma).objects()
}

// usualDelimiters are those that parse-csv.v1 finds by itself.
const usualDelimiters = ",;\t|"

// guessTable takes the one delimiter that splits the header, and all the rows alike.
func guessTable(text string) (value.Value, error) {
	var tables []table
	for _, delimiter := range usualDelimiters {
		tables = append(tables, readTable(text, delimiter))
	}
	slices.SortStableFunc(tables, func(a, b table) int { return b.width() - a.width() }) // the likeliest first
	fitting := slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return t.width() < 2 || t.fault != nil })
	switch {
	case len(fitting) == 1:
		return fitting[0].objects()
	case len(fitting) > 1:
		return value.Value{}, fmt.Errorf("line %d: both %s and %s could part the fields; give the delimiter",
			fitting[0].headerLine, value.Text(string(fitting[0].delimiter)), value.Text(string(fitting[1].delimiter)))
	}
	// What looks like one column may be a title above a table.
	for _, t := range tables {
		if t.fault != nil {
			return value.Value{}, t.fault
		}
	}
	return tables[0].objects()
}

// A table is as much of a text as could be read with one delimiter.
type table struct {
	delimiter  rune
	header     []string
	headerLine int
	rows       [][]string
	fault      error
}

func (t table) width() int { return len(t.header) }

func readTable(text string, delimiter rune) table {
	t := table{delimiter: delimiter}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	for t.fault == nil {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			t.fault = fmt.Errorf("line %d: a quote is out of place; put the whole field in quotes, and double each quote in it", broken.StartLine)
			break
		}
		switch line, _ := reader.FieldPos(0); {
		case isBlank(strings.Join(fields, "")):
		case t.header == nil:
			t.header, t.headerLine = fields, line
		case len(fields) != t.width():
			t.fault = t.ragged(line, len(fields))
		default:
			t.rows = append(t.rows, fields)
		}
	}
	return t
}

func isBlank(text string) bool { return strings.Trim(text, " \t") == "" }

func (t table) ragged(line, width int) error {
	hint := "quote a field that holds the delimiter, and leave none out"
	if t.width() == 1 {
		hint = "remove any title above the header, or give the delimiter"
	}
	return fmt.Errorf("line %d: split at %s, the row is %d wide and the header on line %d is %d; %s",
		line, value.Text(string(t.delimiter)), width, t.headerLine, t.width(), hint)
}

// columns returns the names by position, with "" for a column that is all
// blank, as a spreadsheet leaves beside its data.
func (t table) columns() ([]string, error) {
	names, seen := make([]string, t.width()), map[string]bool{}
	for i, name := range t.header {
		name = strings.Trim(name, " \t")
		switch {
		case name == "" && slices.ContainsFunc(t.rows, func(row []string) bool { return !isBlank(row[i]) }):
			return nil, fmt.Errorf("line %d: column %d has no name; name it, or remove any title above the header", t.headerLine, i+1)
		case name != "" && seen[name]:
			return nil, fmt.Errorf("line %d: two columns are named %s; rename one", t.headerLine, value.Text(name).Excerpt())
		}
		names[i], seen[name] = name, true
	}
	return names, nil
}

func (t table) objects() (value.Value, error) {
	if t.fault != nil {
		return value.Value{}, t.fault
	}
	names, err := t.columns()
	if err != nil {
		return value.Value{}, err
	}
	objects, size := make([]value.Value, len(t.rows)), 0
	for i, row := range t.rows {
		members := make([]value.Member, 0, len(names))
		for column, name := range names {
			if name != "" {
				members = append(members, value.Member{Name: name, Value: value.Text(row[column])})
			}
		}
		objects[i] = value.Object(members...)
		if size += objects[i].Size(); size > value.MaxSize { // each row repeats the header
			return value.Value{}, organism.Failf(organism.BudgetExhausted, "the rows are %v", value.ErrTooLarge)
		}
	}
	return value.List(objects...), nil
}
