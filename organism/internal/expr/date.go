package expr

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
)

// isoDate reads a day, perhaps with a time, perhaps with an offset.
func isoDate(m *meter, text types.String) (datum, error) {
	m.spend(priceSlow)
	m.spendEach(len(text), priceRunes)
	r := newDateReader(string(text))
	r.layout("%Y-%m-%d")
	if r.skip("T") || r.skip(" ") {
		r.layout("%H:%M")
		if r.skip(":") {
			r.layout("%S")
		}
		if r.rest != "" {
			r.layout("%z")
		}
	}
	if t, ok := r.timestamp(); ok {
		return t, nil
	}
	return nil, fmt.Errorf("%s is not a date like 2027-01-31 or 2027-01-31T09:30:00Z; give date a layout", excerpt(text))
}

func dateWithLayout(m *meter, text, layout types.String) (datum, error) {
	m.spend(priceSlow)
	m.spendEach(len(text)+len(layout), priceItem)
	r := newDateReader(string(text))
	if r.layout(string(layout)); r.badLayout {
		return nil, fmt.Errorf("the layout %s may use only %%Y %%y %%m %%b %%B %%d %%a %%A %%H %%I %%p %%M %%S %%z and %%%%", excerpt(layout))
	}
	if t, ok := r.timestamp(); ok {
		return t, nil
	}
	return nil, fmt.Errorf("%s is not a date in the layout %s", excerpt(text), excerpt(layout))
}

// A dateReader reads text as strptime does. [time.Parse] would not serve: its
// layouts cannot quote a literal, and it consults the local zone.
type dateReader struct {
	rest              string
	failed, badLayout bool

	year, month, day            int
	hour, minute, second, nanos int
	afternoon                   bool
	offset                      time.Duration
}

func newDateReader(text string) *dateReader {
	return &dateReader{rest: text, year: 1970, month: 1, day: 1}
}

func (r *dateReader) layout(layout string) {
	for {
		literal, rest, more := strings.Cut(layout, "%")
		r.require(r.skip(literal))
		if !more || rest == "" {
			r.badLayout = r.badLayout || more
			return
		}
		r.directive(rest[0])
		layout = rest[1:]
	}
}

func (r *dateReader) directive(letter byte) {
	switch letter {
	case 'Y':
		r.year = r.number(4, 4, 9999)
	case 'y':
		r.year = 1969 + (r.number(2, 2, 99)+31)%100 // as POSIX has it
	case 'm':
		r.month = r.number(1, 2, 12)
	case 'b', 'B':
		r.month = 1 + r.name(12, func(i int) string { return time.Month(i + 1).String() })
	case 'd':
		r.day = r.number(1, 2, 31)
	case 'a', 'A':
		r.name(7, func(i int) string { return time.Weekday(i).String() })
	case 'H':
		r.hour = r.number(1, 2, 23)
	case 'I':
		r.hour = r.number(1, 2, 12) % 12
	case 'p':
		r.afternoon = r.skip("PM")
		r.require(r.afternoon || r.skip("AM"))
	case 'M':
		r.minute = r.number(1, 2, 59)
	case 'S':
		r.second = r.number(1, 2, 59)
		r.fraction()
	case 'z':
		r.zone()
	case '%':
		r.require(r.skip("%"))
	default:
		r.badLayout = true
	}
}

func (r *dateReader) require(ok bool) { r.failed = r.failed || !ok }

// skip passes over word, in either case, if it comes next.
func (r *dateReader) skip(word string) bool {
	found := len(r.rest) >= len(word) && strings.EqualFold(r.rest[:len(word)], word)
	if found {
		r.rest = r.rest[len(word):]
	}
	return found
}

func (r *dateReader) number(fewestDigits, mostDigits, largest int) int {
	n, digits := 0, 0
	for ; digits < min(mostDigits, len(r.rest)) && isDigit(rune(r.rest[digits])); digits++ {
		n = 10*n + int(r.rest[digits]-'0')
	}
	r.rest = r.rest[digits:]
	r.require(digits >= fewestDigits && n <= largest)
	return n
}

// name reads one of count English names, whole or in three letters.
func (r *dateReader) name(count int, nameOf func(int) string) int {
	for i := range count {
		if name := nameOf(i); r.skip(name) || r.skip(name[:3]) {
			return i
		}
	}
	r.failed = true
	return 0
}

func (r *dateReader) fraction() {
	if len(r.rest) < 2 || !isDigit(rune(r.rest[1])) || !r.skip(".") {
		return
	}
	r.nanos = 0
	for unit := int(time.Second / 10); r.rest != "" && isDigit(rune(r.rest[0])); unit /= 10 {
		r.nanos += unit * r.number(1, 1, 9)
	}
}

func (r *dateReader) zone() {
	if r.skip("Z") || r.skip("UTC") || r.skip("GMT") {
		return
	}
	west := r.skip("-")
	r.require(west || r.skip("+"))
	r.offset = time.Duration(r.number(2, 2, 23)) * time.Hour
	r.skip(":")
	r.offset += time.Duration(r.number(2, 2, 59)) * time.Minute
	if west {
		r.offset = -r.offset
	}
}

func (r *dateReader) timestamp() (types.Timestamp, bool) {
	if r.afternoon && r.hour < 12 {
		r.hour += 12
	}
	t := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanos, time.UTC)
	exists := t.Day() == r.day && int(t.Month()) == r.month
	t = t.Add(-r.offset)
	return types.Timestamp{Time: t}, exists && !r.failed && r.rest == "" && t.Year() >= 1 && t.Year() <= 9999
}

// inZone is the first overload of getHours and its like. It refuses a zone
// that cel-go would look up on the host, and leaves the others to it.
func inZone(m *meter, _ types.Timestamp, zone types.String) (datum, error) {
	m.spend(priceSlow)
	r := newDateReader(string(zone))
	if r.zone(); zone == "UTC" || len(zone) == len("+00:00") && zone[3] == ':' && !r.failed && r.rest == "" {
		return nil, errNoMatch
	}
	return nil, fmt.Errorf(`the time zone %s differs between machines; use "UTC" or an offset like "+01:00"`, excerpt(zone))
}
