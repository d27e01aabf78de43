package reuse

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Contrast cuts two values down to the stretch where they first differ.
func Contrast(a, b value.Value) (x, y string) {
	const lead, width = 30, 160
	first, second := []rune(a.String()), []rune(b.String())
	same := 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	cut := func(text []rune) string {
		var before, after string
		if same > width-lead {
			before, text = "…", text[same-lead:]
		}
		if len(text) > width {
			after, text = "…", text[:width]
		}
		return cmp.Or(before+string(text)+after, "(nothing)")
	}
	return cut(first), cut(second)
}
