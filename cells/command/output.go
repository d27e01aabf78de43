package command

import (
	"bytes"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// cappedOutput keeps a standard output that is no larger than a value may be.
type cappedOutput struct {
	data       []byte
	overflowed bool
	onOverflow func()
}

func (o *cappedOutput) Write(p []byte) (int, error) {
	if len(o.data)+len(p) > value.MaxSize {
		o.overflowed = true
		o.onOverflow()
		return 0, value.ErrTooLarge
	}
	o.data = append(o.data, p...)
	return len(p), nil
}

func (c Command) readJSON(as role, stdout []byte) (value.Value, error) {
	const hint = "print one JSON value, with text in double quotes"
	var reply value.Value
	text, err := document.Decode(stdout)
	if err == nil {
		if len(bytes.TrimSpace(text)) == 0 {
			return reply, organism.Failf(as.unparseable, "the command printed nothing; %s", hint)
		}
		reply, err = value.Parse(text)
	}
	if err != nil {
		return reply, organism.Failf(as.unparseable, "the command's output is not valid JSON: %s; %s. It printed: %s",
			c.Secrets.Blank(err.Error()), hint, c.Secrets.Head(stdout))
	}
	return reply, nil
}

// readText drops the last line break, as a shell's $(…) does.
func (c Command) readText(stdout []byte) (value.Value, error) {
	decoded, ok := document.DecodeText(stdout)
	if !ok {
		return value.Value{}, organism.Failf(organism.ToolFailed, "the command's output is not UTF-8 text")
	}
	text := strings.TrimSuffix(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\n")
	return value.Object(value.Member{Name: c.TextPort, Value: value.Text(text)}), nil
}
