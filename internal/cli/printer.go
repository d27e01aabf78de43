package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A printer is the only way to standard output or error. Whatever a file or a
// model has said passes through it as text, and cannot steer a terminal.
type printer struct {
	out        *bufio.Writer
	isTerminal bool
	fd         int
	// follows is set for standard error, which is written at once, and after all
	// that is already printed to the other.
	follows *printer
}

func newPrinter(file *os.File, follows *printer) *printer {
	return &printer{bufio.NewWriter(file), term.IsTerminal(int(file.Fd())), int(file.Fd()), follows}
}

// flush also returns the first error of any write.
func (p *printer) flush() error { return p.out.Flush() }

// text prints whole lines.
func (p *printer) text(text string) {
	if p.follows != nil {
		_ = p.follows.flush()
		defer p.out.Flush()
	}
	_, _ = p.out.WriteString(view.Inert(text))
}

func (p *printer) line(format string, args ...any) { p.text(fmt.Sprintf(format, args...) + "\n") }

// table prints rows in columns. Each row takes one line, whatever is in it.
func (p *printer) table(rows [][]string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = view.Flat(row[i])
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		p.line("%s", strings.TrimRight(line, " \n"))
	}
}

// jsonLine prints JSON text: byte for byte into a pipe, and as equal JSON with
// more escapes on a terminal.
func (p *printer) jsonLine(text []byte) {
	if p.isTerminal {
		p.text(string(text))
	} else {
		_, _ = p.out.Write(text)
	}
	_ = p.out.WriteByte('\n')
}

// bytes passes a file into a pipe.
func (p *printer) bytes(data []byte) error {
	if p.isTerminal {
		return errors.New("this is a file, and may not be text; redirect the output")
	}
	_, err := p.out.Write(data)
	return err
}

func (p *printer) value(v value.Value) { p.jsonLine([]byte(v.String())) }

// report prints one line of JSON.
func report[T any](p *printer, content T) error {
	text, err := json.Marshal(content, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsonv1.FormatDurationAsNano(true))
	if err == nil {
		p.jsonLine(text)
	}
	return err
}

// labelled prints a value under a label: text as it reads, and the rest as JSON.
func (p *printer) labelled(margin, label string, v value.Value) {
	text, isText := v.Text()
	if !isText || strings.TrimSpace(text) == "" {
		text = v.String()
	}
	if !isText && len(text) > 80 {
		indented := jsontext.Value(text)
		if indented.Indent(jsontext.WithIndent("  ")) == nil {
			text = string(indented)
		}
	}
	if !strings.Contains(text, "\n") {
		p.line("%s%s: %s", margin, view.Flat(label), text)
		return
	}
	p.line("%s%s:", margin, view.Flat(label))
	for line := range strings.Lines(text) {
		p.line("%s", strings.TrimRight(margin+"  | "+line, " \n"))
	}
}

// notice prints a message at once, from any goroutine.
func notice(format string, args ...any) {
	fmt.Fprintln(os.Stderr, view.Inert(fmt.Sprintf(format, args...)))
}

// short abbreviates a digest to a prefix that commands accept.
func short(d value.Digest) string {
	if d.IsZero() {
		return ""
	}
	return d.String()[:len("blake3:")+12]
}
