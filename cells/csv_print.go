package cells

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

func printCSV(in organism.Inputs) (value.Value, error) {
	list := in.Get("rows")
	if list.Kind() != value.KindList {
		return value.Value{}, fmt.Errorf("rows is %s, not a list", list.Kind())
	}
	var rows []map[string]value.Value
	for row := range list.Items() {
		if row.Kind() != value.KindObject {
			return value.Value{}, fmt.Errorf("row %d is %s, not an object", len(rows), row.Kind())
		}
		rows = append(rows, maps.Collect(row.Members()))
	}
	columns := reshape.Texts(in.Get("columns"))
	if columns == nil {
		columns = allKeys(rows)
	}

	var printed page
	printed.addRecord(columns, value.Text)
	for _, row := range rows {
		printed.addRecord(columns, func(name string) value.Value { return row[name] })
	}
	return printed.value()
}

func allKeys(rows []map[string]value.Value) []string {
	all := map[string]value.Value{}
	for _, row := range rows {
		maps.Copy(all, row)
	}
	return slices.SortedFunc(maps.Keys(all), value.CompareNames)
}

func (p *page) addRecord(columns []string, cell func(column string) value.Value) {
	if p.full || len(columns) == 0 {
		return
	}
	before := ""
	for _, name := range columns {
		p.add(before + csvField(cell(name)))
		before = ","
	}
	p.add("\n")
}

var (
	// Spreadsheets skip white space before a formula, and some take full-width signs.
	formula        = regexp.MustCompile(`^(\s*[-+=@－＋＝＠]|[\t\r\n])`)
	negativeNumber = regexp.MustCompile(`^-[\d.,]*\d([eE][-+]?\d+)?$`)
)

// csvField also quotes the delimiters that we do not use, since a spreadsheet
// may split there and find a formula in the rest.
func csvField(v value.Value) string {
	if v.Kind() <= value.KindNull {
		return ""
	}
	text := reshape.AsText(v)
	if formula.MatchString(text) && !negativeNumber.MatchString(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, usualDelimiters+"\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
