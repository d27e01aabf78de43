package folder

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
	"github.com/morphogen-go/morphogen/organism/value"
)

// writing keeps two writes to one file from losing either's change.
var writing sync.Mutex

// SetField gives a field of a file a new value, or adds the field. Every other
// byte of the file stays, and so do its encoding and its mode.
func SetField(project, name, key, text string) error {
	writing.Lock()
	defer writing.Unlock()
	if err := setField(project, name, key, text); err != nil {
		return fmt.Errorf("cannot write %s to %s: %w", key, name, confined.WithoutPath(err))
	}
	return nil
}

func setField(project, name, key, text string) error {
	if match := fieldStart().FindStringSubmatch(key + ":"); match == nil || match[1] != key || strings.Contains(key, " ") {
		return errors.New("a field's name has only letters, digits, _, - and dots")
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer root.Close()
	if name, err = locate(root, name); err != nil {
		return err
	}
	if confined.IsConfig(name) {
		return confined.ErrConfig
	}
	data, err := confined.Read(root, name, value.MaxSize)
	if err != nil {
		return err
	}
	form, before := decode(data)
	switch {
	case len(data) > value.MaxSize:
		return value.ErrTooLarge
	case strings.Contains(before, "\x00") || !bytes.Equal(form.encode(before), data):
		return errors.New("it is not a text file")
	case strings.HasPrefix(before, "+++"): // which a block of ours above it would undo
		return errors.New("its frontmatter is TOML, and only key: value lines are written")
	}
	after := parse(before).with(key, text)
	if after == before {
		return nil
	}
	return confined.Replace(root, name, "morphogen-"+rand.Text(), form.encode(after))
}

// with returns the page's text with a field set.
func (p *page) with(key, text string) string {
	lineEnd := "\n"
	if len(p.lines) > 0 {
		lineEnd = cmp.Or(endOf(p.lines[0]), lineEnd)
	}
	lines, added := slices.Clone(p.lines), key+": "+spell(text, "")+lineEnd
	for _, f := range slices.Backward(p.fields) { // of two, the last is the one that is read
		if f.key == key {
			return strings.Join(slices.Replace(lines, f.first, f.end, p.rewritten(f, text)), "")
		}
	}
	switch {
	case p.fenced:
		lines = slices.Insert(lines, p.end, added)
	case len(p.fields) > 0:
		lines = slices.Insert(lines, p.fields[0].first, added)
	default:
		lines = slices.Insert(lines, 0, "---"+lineEnd, added, "---"+lineEnd)
	}
	return strings.Join(lines, "")
}

// rewritten keeps a field's spacing, quotes and comment.
func (p *page) rewritten(f field, text string) string {
	start := p.lines[f.first][:f.valueAt]
	old, rest := p.inline(f)
	if old == "" && strings.HasSuffix(start, ":") {
		start += " "
	}
	if strings.HasPrefix(rest, "#") {
		rest = " " + rest
	}
	return start + spell(text, old) + rest
}

var plainText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_]([\pL\pN\pM_ ./()+-]*[\pL\pN\pM_.)])?$`)
})

// spell writes a text so that both we and YAML read it back, in the quotes of the old value.
func spell(text, old string) string {
	quoted := strconv.Quote(text) // whose escapes are all YAML's too
	switch {
	case strings.HasPrefix(old, "'") && !strings.Contains(quoted, `\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case strings.HasPrefix(old, `"`) || !plainText().MatchString(text) || scalar(text).IsZero():
		return quoted
	}
	return text
}

func endOf(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

// A form is how a file spells its text.
type form struct {
	mark     string
	encoding encoding.Encoding
}

// decode leaves alone the bytes of a file without a mark, be they UTF-8 or not.
func decode(data []byte) (form, string) {
	f := form{"", encoding.Nop}
	for _, marked := range []form{
		{"\xEF\xBB\xBF", encoding.Nop},
		{"\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		if bytes.HasPrefix(data, []byte(marked.mark)) {
			f = marked
		}
	}
	text, _ := f.encoding.NewDecoder().Bytes(data[len(f.mark):]) // it replaces what is broken
	return f, string(text)
}

func (f form) encode(text string) []byte {
	data, _ := f.encoding.NewEncoder().String(text) // each of these can spell any text
	return []byte(f.mark + data)
}
