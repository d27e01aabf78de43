package expr

import (
	"slices"
	"testing"
)

func FuzzPatternFindsWhatRegexpDoes(f *testing.F) {
	for _, source := range []string{``, `a*`, `^a`, `(?m)^.`, `\b`, `\Ba`, `(a)|(b)`, `é|$`, `a*b|a`, `(?i)A`, `\Qa`} {
		f.Add(source, "aab é\naa ba")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		var overspent error
		defer catchOverspending(&overspent)
		var m meter
		p, err := compilePattern(&m, source)
		if err != nil {
			return
		}
		got, want := slices.Collect(p.all(&m, text)), p.search.FindAllStringSubmatchIndex(text, -1)
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
