package folder

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A page is a file's text, and where its fields are.
//
// People write "title: Fix: the login", which is no YAML. So the block is split
// into fields by lines, and only a value that needs YAML is read as that.
type page struct {
	lines  []string // each with its line end
	fields []field
	fenced bool
	end    int // the line that follows the last of the block, its closing fence aside
}

// A field has the lines from first up to end.
type field struct {
	key        string
	first, end int
	valueAt    int // in the first line: after the colon and its spaces
}

var fieldStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^["']?([\pL\pN_][\pL\pN_. -]*?)["']?[ \t]*:([ \t\x{A0}]*)`)
})

func parse(text string) *page {
	p := &page{lines: splitLines(text)}
	top := 0
	for top < len(p.lines) && isBlank(p.lines[top]) {
		top++
	}
	if top < len(p.lines) && trimEnd(p.lines[top]) == "---" {
		for end := top + 1; end < len(p.lines); end++ {
			if fence := trimEnd(p.lines[end]); fence == "---" || fence == "..." {
				p.fenced = true
				p.scan(top+1, end)
				return p
			}
		}
	}
	p.scan(top, len(p.lines))
	return p
}

// scan finds the fields. Without fences, they end at the first line that is none.
func (p *page) scan(from, to int) {
	for p.end = from; p.end < to; p.end++ {
		line := p.lines[p.end]
		at := fieldStart().FindStringSubmatchIndex(line)
		continues := len(p.fields) > 0 && !isBlank(line) && (line[0] == ' ' || line[0] == '\t' || p.awaitsItem(line))
		switch {
		case continues && strings.HasPrefix(strings.TrimSpace(line), "#") && !p.isBlockText(): // a comment
		case continues && p.isMisplacedField(line): // which a write must not take with the field above
		case continues:
			p.fields[len(p.fields)-1].end = p.end + 1
		case at != nil && (p.fenced || !strings.Contains(line[at[2]:at[3]], " ") && !strings.HasPrefix(line[at[1]:], "//")):
			p.fields = append(p.fields, field{key: line[at[2]:at[3]], first: p.end, end: p.end + 1, valueAt: at[1]})
		case !p.fenced:
			return
		}
	}
}

// awaitsItem reports whether a line is an item of the last field's list, which YAML need not indent.
func (p *page) awaitsItem(line string) bool {
	text, _ := p.inline(p.fields[len(p.fields)-1])
	return text == "" && strings.HasPrefix(line, "- ")
}

// isMisplacedField reports whether an indented line is a field below one that has its value already.
func (p *page) isMisplacedField(line string) bool {
	text, _ := p.inline(p.fields[len(p.fields)-1])
	return text != "" && !strings.ContainsAny(text[:1], `"'[{|>`) && strings.Contains(line, ": ")
}

func (p *page) isBlockText() bool {
	text, _ := p.inline(p.fields[len(p.fields)-1])
	return strings.HasPrefix(text, "|") || strings.HasPrefix(text, ">")
}

var inlineValue = sync.OnceValue(func() *regexp.Regexp {
	// "Fix #12" is taken for text, though YAML sees a comment in it.
	return regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|.*?)((?:(?:^|[ \t]+)#(?:[ \t].*)?)?[ \t\x{A0}]*[\r\n]*)$`)
})

// inline returns what stands for a value in its field's first line, and the rest of that line.
func (p *page) inline(f field) (text, rest string) {
	parts := inlineValue().FindStringSubmatch(p.lines[f.first][f.valueAt:])
	return parts[1], parts[2]
}

// value returns nothing for a field that is empty.
func (p *page) value(f field) value.Value {
	text, _ := p.inline(f)
	if f.end > f.first+1 || text != "" && strings.ContainsAny(text[:1], `"'[{`) {
		written := "x: " + p.lines[f.first][f.valueAt:] + strings.Join(p.lines[f.first+1:f.end], "")
		var doc yaml.Node
		if yaml.Unmarshal([]byte(written), &doc) == nil && len(doc.Content) == 1 && len(doc.Content[0].Content) == 2 {
			return fromYAML(doc.Content[0].Content[1], 0)
		}
	}
	return scalar(text)
}

// scalar takes for a number only what reads the same as one, so 1.10 and 007 stay as they are.
func scalar(text string) value.Value {
	if text == "" || text == "null" || text == "~" {
		return value.Value{}
	}
	if v, err := value.Parse([]byte(text)); err == nil && v.String() == text && (v.Kind() == value.KindNumber || v.Kind() == value.KindBool) {
		return v
	}
	return value.Text(text)
}

// fromYAML follows no alias, and so gives no more than it was given.
func fromYAML(n *yaml.Node, depth int) value.Value {
	const deepest = 16
	switch {
	case n.Kind == yaml.ScalarNode && n.Style == 0:
		return scalar(n.Value)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return value.Text(strings.TrimRight(n.Value, "\n"))
	case n.Kind == yaml.SequenceNode && depth < deepest:
		var items []value.Value
		for _, item := range n.Content {
			items = append(items, fromYAML(item, depth+1))
		}
		return value.List(items...)
	case n.Kind == yaml.MappingNode && depth < deepest:
		var members []value.Member
		for i := 0; i+1 < len(n.Content); i += 2 {
			members = append(members, value.Member{Name: n.Content[i].Value, Value: fromYAML(n.Content[i+1], depth+1)})
		}
		return value.Object(members...)
	}
	return value.Text(n.Value)
}

// gist returns the first # heading, and the start of the first paragraph.
func (p *page) gist() (title, summary string) {
	const longest = 240
	body := p.lines[p.end:]
	if p.fenced {
		body = body[1:]
	}
	var words []string
	inCode, summed := false, false
	for _, line := range body {
		line = strings.TrimSpace(line)
		isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		inCode = inCode != isFence
		marks, heading, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		if marks == "#" && !inCode && title == "" {
			title = heading
		}
		if inCode || isFence || strings.Trim(marks, "#") == "" || strings.Trim(line, "-=") == "" || strings.HasPrefix(line, "<!--") {
			summed = len(words) > 0
		} else if !summed {
			words = append(words, strings.Fields(line)...)
		}
		if summed && title != "" {
			break
		}
	}
	if summary = strings.Join(words, " "); len([]rune(summary)) > longest {
		summary = string([]rune(summary)[:longest-1]) + "…"
	}
	return title, summary
}

// splitLines ends a line at LF, CRLF or CR.
func splitLines(text string) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		if end == 0 {
			end = len(text)
		} else if strings.HasPrefix(text[end-1:], "\r\n") {
			end++
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

func isBlank(line string) bool   { return strings.TrimSpace(line) == "" }
func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }
