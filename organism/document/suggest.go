package document

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostListed is how many known names a hint may list.
const mostListed = 16

// Suggest returns a hint for a name that is not among the known ones: the name
// that was probably meant, or else all of them if they are few, or else "".
func Suggest(got string, known []string) string {
	if meant, ok := Nearest(got, known); ok {
		return didYouMean(meant)
	}
	if len(known) == 0 || len(known) > mostListed {
		return ""
	}
	return "use one of: " + printable(strings.Join(known, ", "))
}

func didYouMean(name string) string { return "did you mean " + quote(name) + "?" }

// A Vocabulary holds the words that people bring to a format from others.
type Vocabulary struct {
	Synonyms map[string]string // from such a key or value to the format's own
	Advice   map[string]string // hints for keys that have no synonym where they stand
}

func (v Vocabulary) meant(got string, known []string) (string, bool) {
	if synonym, found := v.Synonyms[got]; found && slices.Contains(known, synonym) {
		return synonym, true
	}
	if v.Advice[got] != "" { // a word, and no slip
		return "", false
	}
	return Nearest(got, known)
}

// Nearest returns the known name that is fewest slips from got, if any is near
// enough. Of equally near names it takes the least, whatever their order.
func Nearest(got string, known []string) (best string, found bool) {
	got = strings.ToLower(got)
	most, letters := allowedSlips(got), letterSet(got)
	for _, name := range known {
		// Two cheap bounds spare most names the quadratic comparison.
		if max(len(name)-len(got), len(got)-len(name)) > most {
			continue
		}
		lower := strings.ToLower(name)
		if bits.OnesCount64(letters^letterSet(lower)) > 2*most {
			continue
		}
		if n := slips(got, lower); n < most || n == most && (!found || name < best) {
			best, found, most = name, true, n
		}
	}
	return best, found
}

func allowedSlips(name string) int {
	switch {
	case len(name) < 2 || len(name) > longestQuote:
		return 0
	case len(name) < 6:
		return 1
	default:
		return 2
	}
}

// letterSet has a bit for each byte of s. One slip changes at most two bits.
func letterSet(s string) (set uint64) {
	for i := range len(s) {
		set |= 1 << (s[i] % 64)
	}
	return set
}

// slips is the edit distance, except that swapping two neighbours counts once.
func slips(a, b string) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) >= 2 && len(b) >= 2 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}
