package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// SyntaxError says why some text is not one JSON value, and where. Its wording
// is ours and stable, because it can enter a receipt.
type SyntaxError struct {
	Offset int    // in bytes, from 0
	Reason string // what is wrong there
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s (at byte %d)", e.Reason, e.Offset) }

// Parse reads one JSON value. Repeated keys, broken Unicode and nesting past
// [MaxDepth] are errors, of type [*SyntaxError].
func Parse(data []byte) (Value, error) { return ParseWrapped(data, 0) }

// ParseWrapped is [Parse] for a file whose own structure may put the given
// number of levels around the values that it holds.
func ParseWrapped(data []byte, levels int) (Value, error) {
	// Sorting finds a repeated key at no cost, but not where it is, or whether
	// another fault comes first. So only text at fault is read with that check on.
	if v, err := parse(data, levels, jsontext.AllowDuplicateNames(true)); err == nil {
		return v, nil
	}
	return parse(data, levels, jsontext.AllowDuplicateNames(false))
}

func parse(data []byte, levels int, duplicates jsontext.Options) (Value, error) {
	p := parsers.Get().(*parser) //nolint:forcetypeassert // the pool holds nothing else
	defer p.release()
	p.data, p.maxDepth = data, MaxDepth+levels
	p.input = *bytes.NewBuffer(data)
	p.tokens.Reset(&p.input, duplicates)
	p.out = make([]byte, 0, len(data))

	if err := p.value(0); err != nil {
		return Value{}, p.explain(err)
	}
	if rest := bytes.TrimLeft(data[p.tokens.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Value{}, &SyntaxError{len(data) - len(rest), "more text follows the JSON value"}
	}
	return fromCanonical(asString(p.out)), nil
}

// MustParse is [Parse] for JSON that is part of the program. It panics on an error.
func MustParse(text string) Value {
	v, err := Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

// A parser rewrites a stream of tokens as canonical text.
type parser struct {
	data     []byte
	input    bytes.Buffer
	tokens   jsontext.Decoder
	maxDepth int
	out      []byte
	members  []span // of every object that is still open
	unsorted []byte // scratch for sortMembers
}

// A span is one member's place in the output: "name":value.
type span struct{ start, end int }

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) release() {
	p.data, p.out, p.input, p.members = nil, nil, bytes.Buffer{}, p.members[:0]
	p.tokens.Reset(&p.input)
	if len(p.unsorted) > memoSize {
		p.unsorted = nil
	}
	parsers.Put(p)
}

func (p *parser) value(depth int) error {
	kind := p.tokens.PeekKind()
	if kind != '[' && kind != '{' {
		return p.scalar()
	}
	if _, err := p.tokens.ReadToken(); err != nil {
		return err
	}
	if depth == p.maxDepth {
		return &SyntaxError{int(p.tokens.InputOffset()) - 1, ErrTooDeep.Error()}
	}
	p.out = append(p.out, byte(kind))
	if kind == '[' {
		return p.items(depth + 1)
	}
	return p.object(depth + 1)
}

func (p *parser) scalar() error {
	raw, err := p.tokens.ReadValue()
	if err != nil {
		return err
	}
	switch kind := raw.Kind(); {
	case kind == '0':
		if p.out, err = appendNumber(p.out, raw); err != nil {
			return &SyntaxError{int(p.tokens.InputOffset()) - len(raw), err.Error()}
		}
	case kind == '"' && bytes.IndexByte(raw, '\\') >= 0:
		p.out = AppendText(p.out, unquote(asString(raw)))
	default:
		p.out = append(p.out, raw...)
	}
	return nil
}

func (p *parser) items(depth int) error {
	for start := len(p.out); p.tokens.PeekKind() != ']'; {
		p.out = appendComma(p.out, start)
		if err := p.value(depth); err != nil {
			return err
		}
	}
	return p.closeWith(']')
}

func (p *parser) object(depth int) error {
	start, outer, sorted := len(p.out), len(p.members), true
	for p.tokens.PeekKind() != '}' {
		p.out = appendComma(p.out, start)
		member := span{start: len(p.out)}
		if err := p.scalar(); err != nil {
			return err
		}
		p.out = append(p.out, ':')
		sorted = sorted && (len(p.members) == outer || p.compareNames(p.members[len(p.members)-1], member) < 0)
		if err := p.value(depth); err != nil {
			return err
		}
		member.end = len(p.out)
		p.members = append(p.members, member)
	}
	if !sorted {
		if err := p.sortMembers(start, p.members[outer:]); err != nil {
			return err
		}
	}
	p.members = p.members[:outer]
	return p.closeWith('}')
}

func (p *parser) compareNames(a, b span) int {
	first, _ := cutName(asString(p.out[a.start:]))
	second, _ := cutName(asString(p.out[b.start:]))
	return CompareNames(first, second)
}

// sortMembers puts the members that were written from start in canonical order.
func (p *parser) sortMembers(start int, members []span) error {
	slices.SortFunc(members, p.compareNames)
	for i := 1; i < len(members); i++ {
		if p.compareNames(members[i-1], members[i]) == 0 {
			return jsontext.ErrDuplicateName
		}
	}
	p.unsorted, p.out = append(p.unsorted[:0], p.out[start:]...), p.out[:start]
	for _, m := range members {
		p.out = append(appendComma(p.out, start), p.unsorted[m.start-start:m.end-start]...)
	}
	return nil
}

func (p *parser) closeWith(bracket byte) error {
	_, err := p.tokens.ReadToken()
	p.out = append(p.out, bracket)
	return err
}

// explain rewords an error of the tokenizer.
func (p *parser) explain(err error) *SyntaxError {
	if ours, ok := errors.AsType[*SyntaxError](err); ok {
		return ours
	}
	theirs, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return &SyntaxError{0, "there is no JSON value"}
	}
	offset := min(int(theirs.ByteOffset), len(p.data))
	rest := p.data[offset:]
	char, size := utf8.DecodeRune(rest)
	var reason string
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		reason = "the key " + Text(theirs.JSONPointer.LastToken()).Excerpt() + " is repeated; keep one"
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, reason = len(p.data), "the JSON is cut short"
	case char == utf8.RuneError && size == 1:
		reason = fmt.Sprintf("broken Unicode: the byte 0x%02X is not UTF-8", rest[0])
	case len(rest) >= 6 && bytes.EqualFold(rest[:3], []byte(`\ud`)):
		reason = "broken Unicode: a surrogate escape lacks its other half"
	case char == '\\':
		reason = `invalid escape; write a backslash as \\`
	case char == ',':
		reason = "a comma has no value after it; remove the comma"
	case char < ' ':
		reason = fmt.Sprintf(`a raw control character is not allowed; write it as \u%04x`, char)
	default:
		reason = "unexpected character " + Text(string(char)).String()
	}
	return &SyntaxError{offset, reason}
}
