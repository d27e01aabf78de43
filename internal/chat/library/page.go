package library

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const maxFileSize = 128 << 10

// readText returns a file in UTF-8 with LF. Its errors leave the name to the caller.
func readText(files fs.FS, name string) (string, error) {
	data, err := readSmall(files, name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return "", err
	}
	if data, err = document.Decode(data); err != nil || !utf8.Valid(data) || strings.ContainsRune(string(data), 0) {
		return "", errors.New("it is not UTF-8 text; save it as that")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

func readSmall(files fs.FS, name string) ([]byte, error) {
	switch info, err := fs.Stat(files, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case info.Size() > maxFileSize:
		return nil, errors.New("it is over the limit of 128 KiB")
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// A page is Markdown, with YAML between two lines of dashes at its top.
type page struct {
	document.Checker
	front document.Node
	body  string
}

func readPage(files fs.FS, name, shown string) *page {
	p := new(page)
	text, err := readText(files, name)
	var front string
	if err == nil {
		front, p.body, err = split(text)
	}
	if err == nil && p.body == "" {
		err = errors.New("it has no instructions")
	}
	if err != nil {
		p.Add(document.Problem{File: shown, Message: err.Error()})
	} else if strings.TrimSpace(front) != "" {
		doc, err := document.Parse(shown, []byte(withProseQuoted(front)))
		if p.Problems, _ = errors.AsType[document.Problems](err); err == nil && p.Object(doc.Root()) {
			p.front = doc.Root()
		}
	}
	return p
}

// split keeps the lines of the frontmatter where they are, for its problems' sake.
func split(text string) (front, body string, err error) {
	isRule := func(line string) bool {
		line = strings.TrimSpace(line)
		return len(line) >= 3 && strings.Trim(line, "-") == ""
	}
	start := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	first, rest, _ := strings.Cut(text[start:], "\n")
	if !isRule(first) {
		return "", strings.TrimSpace(text), nil
	}
	end := 0
	for line := range strings.Lines(rest) {
		if isRule(line) {
			return strings.Repeat("\n", strings.Count(text[:start], "\n")+1) + rest[:end], strings.TrimSpace(rest[end+len(line):]), nil
		}
		end += len(line)
	}
	return "", "", errors.New(`its frontmatter is not closed; end it with a line "---"`)
}

// withProseQuoted lets through two habits that other tools accept and YAML does
// not: a colon in a description, and "argument-hint: [a] [b]".
func withProseQuoted(front string) string {
	lines := strings.Split(front, "\n")
	for i, line := range lines {
		key, text, _ := strings.Cut(line, ":")
		text = strings.TrimSpace(text)
		isBare := text != "" && !strings.ContainsAny(text[:1], `"'>|`)
		isWhole := i+1 == len(lines) || !strings.HasPrefix(lines[i+1], " ")
		if (key == "description" || key == "argument-hint") && isBare && isWhole {
			lines[i] = key + ": " + value.Text(text).String()
		}
	}
	return strings.Join(lines, "\n")
}

// field finds a key however its words are cased and joined. Other keys are for other tools.
func (p *page) field(key string) (found document.Node) {
	plain := strings.NewReplacer("-", "", "_", "").Replace
	for name, n := range p.front.Members() {
		if strings.EqualFold(plain(strings.TrimSpace(name)), plain(key)) && n.Value.Kind() != value.KindNull {
			found = n
		}
	}
	return found
}

func (p *page) text(key string) string {
	return strings.Join(strings.Fields(p.Text(p.field(key))), " ")
}

// name has no spaces, since it is typed after a command.
func (p *page) name(otherwise string) string {
	return strings.Join(strings.Fields(cmp.Or(p.text("name"), otherwise)), "-")
}

func (p *page) description() string {
	first, _, _ := strings.Cut(p.body, "\n")
	return cmp.Or(p.text("description"), strings.TrimSpace(strings.TrimLeft(first, "#")))
}

// list reads a list of names, or one text of them. It is nil only if the key is missing.
func (p *page) list(key string) []string {
	n := p.field(key)
	if n.Missing() {
		return nil
	}
	var written []string
	if n.Value.Kind() != value.KindList {
		written = append(written, p.Text(n))
	}
	for _, item := range n.Items() {
		written = append(written, p.Text(item))
	}
	depth := 0 // "Bash(git log:*)" is Bash
	names := strings.FieldsFunc(strings.Join(written, ","), func(c rune) bool {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth > 0 || unicode.IsSpace(c) || strings.ContainsRune(",;)\"'“”‘’", c)
	})
	return append([]string{}, names...)
}
