package expr

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/morphogen-go/morphogen/organism/value"
)

// large holds rows, a list of 100,000 objects, and text, of 10 MB.
var large = sync.OnceValue(func() []value.Member {
	rows := make([]value.Value, 100_000)
	for i := range rows {
		rows[i] = value.MustParse(fmt.Sprintf(`{"id":%d,"name":"row %d","price":%d.25,"tags":["a","b"]}`, i, i, i*7919%10007))
	}
	text := strings.Repeat("The quick brown fox jumps over the lazy dog again\n", 200_000)
	return []value.Member{{Value: value.List(rows...)}, {Value: value.Text(text)}}
})

// doubled binds x to seed, then to step of x, times over.
func doubled(seed, step string, times int, result string) string {
	return "cel.bind(x, " + seed + ", " + strings.Repeat("cel.bind(x, "+step+", ", times) + result + strings.Repeat(")", times+1)
}

func TestHonestWorkFits(t *testing.T) {
	for source, want := range map[string]string{
		"sum(rows.filter(r, r.id % 2 == 0).map(r, r.id))":           "2499950000",
		"rows.sortBy(r, -r.price).map(r, r.price)[0]":               "10006.25",
		"rows.map(r, r.name).sort().distinct().size()":              "100000",
		"rows.map(r, {'id': r.id, 'due': round(r.price * 1.2, 2)})": `[{"due":0.3,"id":0},`,
		"rows.transformMapEntry(i, r, {r.name: r.id})['row 99999']": "99999",
		"cel.bind(known, rows.map(r, r.id).distinct().transformMapEntry(i, id, {id: true}),\n" +
			"rows.filter(r, r.id in known).size())": "100000",
		"rows.filter(r, r.name.matches('^row 9+$')).size()":           "5",
		"rows.map(r, r.tags).flatten().join(',').size()":              "399999",
		"text.lowerAscii().replace('fox', 'cat').trim().split('\\n')": `["the quick brown cat`,
		"text.substring(4).indexOf('lazy dog again, and then')":       "-1",
		"text.split(' ').size()":                                      "1800001",
		"text.matches('error|warning|fatal')":                         "false",
		"regex.extractAll(text, 'f[a-z]+').size()":                    "200000",
		`regex.replace(text, r'\n+', ' ').size()`:                     "10000000",
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			got, err := mustCompile(t, source, "rows", "text").Eval(large())
			if !strings.HasPrefix(got.String(), want) {
				t.Errorf("got %s, %v; want %s", got.Excerpt(), err, want)
			}
		})
	}
}

func TestRunawaysAreStopped(t *testing.T) {
	const mostAllocated = 512 << 20 // garbage included
	for name, c := range map[string]struct {
		source string
		want   error
	}{
		"nested loops":     {"rows.all(a, rows.all(b, true))", errOverspent},
		"nested maps":      {"rows.map(a, rows.map(b, [a, b]))", errOverspent},
		"nested objects":   {"rows.map(a, rows.map(b, {'a': a, 'b': b}))", errOverspent},
		"not absorbed":     {"size(lists.range(1e9)) > 0 || true", errOverspent},
		"dropped errors":   {"rows.all(a, rows.all(b, b.missing || true))", errOverspent},
		"text doubling":    {doubled("'ab'", "x + x", 40, "size(x)"), errOverspent},
		"list doubling":    {doubled("[1]", "x + x", 40, "size(x)"), errOverspent},
		"replace":          {"text.replace('', text)", errOverspent},
		"split":            {"(text + text).split('')", errOverspent},
		"join":             {"rows.map(r, r.name).join(text)", errOverspent},
		"format":           {doubled("'ab'", "'%s%x'.format([x, x])", 40, "size(x)"), errOverspent},
		"flatten":          {doubled("[1]", "[x, x]", 40, "x.flatten(50)"), errOverspent},
		"distinct":         {"rows.map(r, rows).distinct()", errOverspent},
		"sort":             {"rows.map(r, text).sort()", errOverspent},
		"in":               {"rows.all(r, r in rows)", errOverspent},
		"equality":         {doubled("[1]", "[x, x]", 40, "x == x"), errOverspent},
		"input equality":   {"rows.all(r, rows == rows)", errOverspent},
		"search":           {doubled("'a'", "x + x", 20, "(x + x).indexOf(x + 'b')"), errOverspent},
		"wide pattern":     {"text.matches('(.*){1000}x')", errOverspent},
		"many patterns":    {"rows.all(r, !''.matches(r.name + '.{1000}'))", errOverspent},
		"slow patterns":    {`rows.all(r, !''.matches(r.name + r'(?i)[B-\x{1e900}]'))`, errOverspent},
		"quadratic search": {doubled("'a'", "x + x", 20, "regex.extractAll(x, 'a*b|a')"), errOverspent},
		"regex.replace":    {"regex.replace(text, '.', text)", errOverspent},
		"long pattern":     {"'a'.matches(text)", errLongPattern},
		"shared result":    {doubled("[1]", "[x, x]", 40, "x"), errOverspent},
		"large result":     {"[text, text]", errLargeResult},
		"deep result":      {doubled("1", "[[[[[[[x]]]]]]]", 30, "x"), errDeepResult},
	} {
		t.Run(name, func(t *testing.T) {
			p, args := mustCompile(t, c.source, "rows", "text"), large()
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got, err := p.Eval(args)
			runtime.ReadMemStats(&after)
			if message(err) != message(c.want) {
				t.Errorf("got %s, %v; want %v", got.Excerpt(), err, c.want)
			}
			allocated := after.TotalAlloc - before.TotalAlloc
			if t.Logf("allocated %d MB", allocated>>20); allocated > mostAllocated {
				t.Fail()
			}
		})
	}
}

func TestSourceCeilings(t *testing.T) {
	for source, want := range map[string]string{
		strings.Repeat(" ", maxSource) + "1":                      "ceiling of 16 KiB",
		strings.Repeat("(", 200) + "1" + strings.Repeat(")", 200): "ceiling of 100 levels",
		"1" + strings.Repeat(" + 1", 200):                         "ceiling of 100 levels",
		"[" + strings.Repeat("1 + 1, ", maxOperations+1) + "]":    "ceiling of 500 operations",
	} {
		if _, err := new(Compiler).Compile(source, nil, Any); !strings.Contains(message(err), want) {
			t.Errorf("%.20s: got %v, want the %s", source, err, want)
		}
	}
}

func TestUntouchedPartsAreNotCopied(t *testing.T) {
	rows, text := large()[0].Value, large()[1].Value
	for source, want := range map[string]value.Value{
		"text":                         text,
		"size(rows) > 0 ? rows : null": rows,
		"rows[7].tags":                 rows.Index(7).Get("tags"),
	} {
		got, err := mustCompile(t, source, "rows", "text").Eval(large())
		if unsafe.StringData(got.String()) != unsafe.StringData(want.String()) {
			t.Errorf("%s was copied, or failed: %v", source, err)
		}
	}
}
