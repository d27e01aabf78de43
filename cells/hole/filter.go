package hole

import (
	"cmp"
	"encoding/binary"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

type filter struct {
	name string
	rest string   // all after the first colon
	args []string // the same, split at colons
}

func parseFilter(step string) filter {
	name, rest, hasArgs := strings.Cut(step, ":")
	f := filter{name: strings.TrimSpace(name), rest: strings.TrimSpace(rest)}
	if !hasArgs {
		return f
	}
	inPairs := f.name == "map" || f.name == "match"
	for arg := range strings.SplitSeq(f.rest, ":") {
		// A colon in a URL, or in the second half of a pair, splits nothing.
		if last := len(f.args) - 1; last >= 0 && (strings.HasPrefix(arg, "//") || inPairs && !strings.Contains(arg, "=")) {
			f.args[last] += ":" + arg
		} else {
			f.args = append(f.args, arg)
		}
	}
	return f
}

// apply runs one of the hole's filters, and reports whether there is one of that name.
func (h Hole) apply(i int, text string, scope Scope) (result string, known bool) {
	switch f := h.filters[i]; f.name {
	case "upper":
		return strings.ToUpper(text), true
	case "lower":
		return strings.ToLower(text), true
	case "trim":
		return strings.TrimSpace(text), true
	case "url":
		return escapeURL(text), true
	case "truncate":
		n, err := strconv.Atoi(f.rest)
		if err != nil || n < 1 {
			n = 40
		}
		return Shorten(text, n), true
	case "default":
		if strings.TrimSpace(text) == "" {
			return f.rest, true
		}
		return text, true
	case "plural":
		return plural(text, f.args), true
	case "pct":
		return percent(text, f.rest, scope), true
	case "compact":
		return compact(text), true
	case "ago", "date":
		return formatTime(f.name, text, scope.Get(Path{Now})), true
	case "map":
		mapped, found := choose(f.args, func(key string) bool { return key == "*" || strings.EqualFold(key, strings.TrimSpace(text)) })
		if found || i+1 < len(h.filters) && h.filters[i+1].name == "default" {
			return mapped, true
		}
		return text, true
	case "match":
		lower := strings.ToLower(text)
		matched, _ := choose(f.args, func(phrase string) bool { return strings.Contains(lower, strings.ToLower(phrase)) })
		return matched, true
	case "pick":
		return pick(text, f.args), true
	case "shuffle":
		if choice, drawn := scope.Get(Path{Shuffled, h.Source}).Text(); drawn && i == h.filterIndex(f.name) {
			return choice, true
		}
		return pick(Render(scope.Get(Path{Seed}))+text, f.args), true
	}
	return "", false
}

func escapeURL(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// choose returns the second half of the first key=result whose key passes.
func choose(pairs []string, passes func(key string) bool) (string, bool) {
	for _, pair := range pairs {
		if key, result, ok := strings.Cut(pair, "="); ok && passes(strings.TrimSpace(key)) {
			return strings.TrimSpace(result), true
		}
	}
	return "", false
}

func pick(text string, options []string) string {
	if len(options) == 0 {
		return ""
	}
	sum := value.Sum([]byte(text))
	return options[binary.BigEndian.Uint64(sum[:])%uint64(len(options))]
}

// Number reads filled-in text as a finite number, which may end in a percent sign.
func Number(text string) (float64, bool) {
	text = strings.TrimSuffix(strings.TrimSpace(text), "%")
	if strings.Trim(text, "+-.0123456789eE") != "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

func plural(text string, nouns []string) string {
	n, ok := Number(text)
	switch {
	case !ok || len(nouns) == 0:
		return text
	case n == 1:
		return text + " " + nouns[0]
	case len(nouns) > 1:
		return text + " " + nouns[1]
	}
	return text + " " + nouns[0] + "s"
}

// percent takes its total as a number or a path. With none, the value is a fraction of 1.
func percent(text, of string, scope Scope) string {
	part, ok := Number(text)
	if !ok {
		return ""
	}
	total, isNumber := Number(cmp.Or(of, "1"))
	if !isNumber {
		total, _ = Number(Render(scope.Get(ParsePath(of))))
	}
	return value.Float(math.Round(share(part, total))).String() + "%"
}

func share(part, total float64) float64 {
	if percent := part / total * 100; !math.IsNaN(percent) && !math.IsInf(percent, 0) {
		return percent
	}
	return 0
}

func compact(text string) string {
	n, ok := Number(text)
	if !ok {
		return text
	}
	if math.Abs(n) < 1 { // which one decimal would round to nothing
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', 1, 64), 64)
		return value.Float(rounded).String()
	}
	units := []string{"", "k", "M", "B", "T"}
	for ; math.Abs(n) >= 999.95 && len(units) > 1; units = units[1:] {
		n /= 1000
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + units[0]
}

// formatTime leaves text that is no time as it is. With no clock, "ago" gives the date.
func formatTime(style, text string, now value.Value) string {
	ms, _ := now.Get("ms").Int()
	offset, _ := now.Get("offset").Int()
	zone := time.FixedZone("", int(offset))
	t, ok := parseTime(strings.TrimSpace(text), zone)
	switch {
	case !ok:
		return text
	case style == "date", now.IsZero():
		return t.In(zone).Format("Jan 2, 2006")
	}
	seconds := ms/1000 - t.Unix()
	const minute, hour, day = 60, 3600, 86400
	for _, unit := range []struct {
		seconds int64
		name    string
	}{{365 * day, "y"}, {30 * day, "mo"}, {day, "d"}, {hour, "h"}, {minute, "m"}} {
		switch n := seconds / unit.seconds; {
		case n > 0:
			return strconv.FormatInt(n, 10) + unit.name + " ago"
		case n < 0:
			return "in " + strconv.FormatInt(-n, 10) + unit.name
		}
	}
	return "just now"
}

func parseTime(text string, zone *time.Location) (time.Time, bool) {
	if n, ok := Number(text); ok {
		if math.Abs(n) < 1e11 { // seconds, until the year 5138
			n *= 1000
		}
		return time.UnixMilli(int64(min(max(n, 0), 1e14))), n > 0 && n < 1e14
	}
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05 -0700",
		"2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly, time.RFC1123Z, time.RFC1123,
	} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// UnknownFilter returns the name of the hole's first filter that does not exist.
func (h Hole) UnknownFilter() (name string, found bool) {
	for i, f := range h.filters {
		if _, known := h.apply(i, "", nil); !known {
			return f.name, true
		}
	}
	return "", false
}
