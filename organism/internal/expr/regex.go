package expr

import (
	"errors"
	"strings"

	"github.com/google/cel-go/common/types"
)

var (
	errManyGroups  = errors.New("a pattern to extract may have only one group; write the others as (?:...)")
	errReplacement = errors.New(`in a replacement, \ must be followed by another or by the number of a group`)
)

func matches(m *meter, text types.String, p *pattern) (datum, error) {
	m.spend(priceLibrary)
	m.spendEach(len(text)+1, p.price)
	return types.Bool(p.search.MatchString(string(text))), nil
}

// group returns the text of a match's nth group, which is empty if it took no part.
func group(text types.String, groups []int, n int) types.String {
	if groups[2*n] < 0 {
		return ""
	}
	return text[groups[2*n]:groups[2*n+1]]
}

func extract(m *meter, text types.String, p *pattern) (datum, error) {
	n := p.search.NumSubexp()
	if n > 1 {
		return nil, errManyGroups
	}
	for groups := range p.all(m, string(text)) {
		if found := group(text, groups, n); n == 0 || found != "" {
			return optional{found}, nil
		}
		break
	}
	return optional{}, nil
}

func extractAll(m *meter, text types.String, p *pattern) (datum, error) {
	n := p.search.NumSubexp()
	if n > 1 {
		return nil, errManyGroups
	}
	all := new(list)
	for groups := range p.all(m, string(text)) {
		if found := group(text, groups, n); n == 0 || found != "" {
			all.push(m, found)
		}
	}
	return all, nil
}

// replaceMatches takes a text, a pattern, a replacement and perhaps a count.
func replaceMatches(m *meter, args []datum) (datum, error) {
	text, replacement, texts := both[types.String](args[0], args[2])
	p, compiled := args[1].(*pattern)
	left, counted := types.Int(-1), true
	if len(args) > 3 {
		left, counted = args[3].(types.Int)
	}
	if !texts || !compiled || !counted {
		return nil, errNoMatch
	}
	m.spendEach(len(text), priceWrite)
	var out strings.Builder
	copied := 0
	for groups := range p.all(m, string(text)) {
		if left == 0 {
			break
		}
		out.WriteString(string(text[copied:groups[0]]))
		if err := expand(m, &out, string(replacement), text, groups); err != nil {
			return nil, err
		}
		copied, left = groups[1], max(left-1, -1)
	}
	out.WriteString(string(text[copied:]))
	return types.String(out.String()), nil
}

// expand writes a replacement, in which \0 to \9 stand for groups.
func expand(m *meter, out *strings.Builder, replacement string, text types.String, groups []int) error {
	m.spendEach(len(replacement), priceRunes)
	for {
		plain, rest, escaped := strings.Cut(replacement, `\`)
		out.WriteString(plain)
		switch {
		case !escaped:
			return nil
		case strings.HasPrefix(rest, `\`):
			out.WriteByte('\\')
		case rest != "" && isDigit(rune(rest[0])) && int(rest[0]-'0') < len(groups)/2:
			found := group(text, groups, int(rest[0]-'0'))
			m.spendEach(len(found), priceWrite)
			out.WriteString(string(found))
		default:
			return errReplacement
		}
		replacement = rest[1:]
	}
}
