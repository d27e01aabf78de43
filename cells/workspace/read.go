package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (t *tree) read(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	text, err := t.text(pathIn(r))
	if err != nil {
		return value.Value{}, err
	}
	start, most := number(r, "start", 1), number(r, "lines", maxFileBytes)
	var shown strings.Builder
	var next value.Value
	total := 0
	for line := range strings.Lines(secret.BlankWhole(ctx, text)) {
		switch total++; {
		case total < start || !next.IsZero():
		case total-start == most || total > start && shown.Len()+len(line) > maxResultBytes:
			next = value.Int(total)
		default:
			shown.WriteString(abridge(line, maxResultBytes))
		}
	}
	if start > max(total, 1) {
		return value.Value{}, fmt.Errorf("it ends at line %d", total)
	}
	return value.Object().With("text", value.Text(shown.String())).With("total", value.Int(total)).With("next", next), nil
}

// text returns a whole file as a model sees it.
func (t *tree) text(path string) (string, error) {
	name, err := t.toRead(path)
	if err != nil {
		return "", err
	}
	file, err := t.load(name)
	return file.Shown(), err
}

// number reads a count of lines. No file has more of them than bytes.
func number(r *scheduler.Request, input string, otherwise int) int {
	if n, given := r.Data.Get(input).Float(); given {
		return int(min(n, maxFileBytes+1))
	}
	return otherwise
}
