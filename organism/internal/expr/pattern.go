package expr

import (
	"fmt"
	"io"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

const maxPattern = 4 << 10

var errLongPattern = fmt.Errorf("a pattern is longer than the ceiling of %d KiB", maxPattern>>10)

// A pattern is a compiled regular expression.
type pattern struct {
	search *regexp.Regexp
	// resume skips one character, which gives ^ and \b their context, and then
	// captures a match of search.
	resume *regexp.Regexp
	price  int64 // of a byte of text
}

func (*pattern) Type() ref.Type { return types.StringType }

// patternArgument returns which argument of a function is a pattern, or -1.
func patternArgument(function string) int {
	if function == "matches" || strings.HasPrefix(function, "regex.") {
		return 1
	}
	return -1
}

func compilePattern(m *meter, source string) (*pattern, error) {
	if len(source) > maxPattern {
		return nil, errLongPattern
	}
	m.spend(parsingPrice(source))
	invalid := fmt.Errorf("%s is not a valid RE2 pattern", excerpt(types.String(source)))
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, invalid
	}
	size, threads := measure(tree)
	m.spend(size * priceSlow)
	p := &pattern{price: (priceRunes + priceWrite*threads) * int64(1+tree.MaxCap()/16)}
	if p.search, err = regexp.Compile(source); err != nil {
		return nil, invalid
	}
	if p.resume, err = regexp.Compile(`(?s:.)(` + source + `)`); err != nil {
		p.resume, err = regexp.Compile(`(?s:.)(` + source + `\E)`) // source ends within \Q
	}
	if err != nil {
		return nil, invalid
	}
	return p, nil
}

// parsingPrice allows for the two things that are short to write and slow to
// parse: a Unicode class, and a wide range whose case must be folded.
func parsingPrice(source string) int64 {
	const perByte, perClass, perFoldedRange = 2_000, 400_000, 15_000_000
	price := perByte*int64(len(source)+1) + perClass*int64(strings.Count(source, `\p`)+strings.Count(source, `\P`))
	hasFlags := strings.Count(source, "(?") > strings.Count(source, "(?:")
	if hasFlags {
		for _, high := range strings.Split(source, "-")[1:] {
			if strings.HasPrefix(high, `\x{`) || high != "" && high[0] >= 0xE0 {
				price += perFoldedRange
			}
		}
	}
	return price
}

// measure bounds the size of the compiled tree, and the number of its states
// that one character of text can advance.
func measure(tree *syntax.Regexp) (size, threads int64) {
	if tree.Op == syntax.OpLiteral {
		literal := string(tree.Rune)
		if tree.Flags&syntax.FoldCase != 0 {
			literal = strings.ToUpper(literal)
		}
		return int64(len(tree.Rune)), overlaps(literal)
	}
	size, threads = 1, 1
	for _, sub := range tree.Sub {
		s, t := measure(sub)
		size, threads = size+s, threads+t
	}
	if tree.Op == syntax.OpRepeat {
		copies := int64(max(tree.Min, tree.Max, 1))
		return size * copies, threads * copies
	}
	if tree.Op == syntax.OpConcat || tree.Op == syntax.OpAlternate {
		threads--
	}
	return size, threads
}

// all yields the groups of each match, as [regexp.Regexp.FindAllStringSubmatchIndex]
// does. That can take quadratic time and cannot be stopped, so here the text is
// paid for as it is read.
func (p *pattern) all(m *meter, text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		reader := &meteredReader{meter: m, price: p.price}
		for from, lastEnd := 0, -1; from <= len(text); {
			groups := p.next(reader, text, from)
			if groups == nil {
				return
			}
			start, end := groups[0], groups[1]
			if (end > start || start != lastEnd) && !yield(groups) {
				return
			}
			if from, lastEnd = end, end; end == start {
				_, size := utf8.DecodeRuneInString(text[end:])
				from += max(size, 1)
			}
		}
	}
}

// next returns the groups of the first match that starts at or after from.
func (p *pattern) next(reader *meteredReader, text string, from int) []int {
	reader.spend(priceItem)
	if from == 0 {
		reader.rest = text
		return p.search.FindReaderSubmatchIndex(reader)
	}
	_, size := utf8.DecodeLastRuneInString(text[:from])
	reader.rest = text[from-size:]
	groups := p.resume.FindReaderSubmatchIndex(reader)
	if groups == nil {
		return nil
	}
	for i, offset := range groups {
		if offset >= 0 {
			groups[i] += from - size
		}
	}
	return groups[2:]
}

type meteredReader struct {
	*meter
	price int64
	rest  string
}

func (r *meteredReader) ReadRune() (rune, int, error) {
	if r.rest == "" {
		return 0, 0, io.EOF
	}
	r.spend(r.price)
	char, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return char, size, nil
}
