package workspace

import (
	"context"
	"errors"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// edit would do harm if it were done twice: one that adds a line after another
// still finds its passage afterwards. So it leaves marks before it changes the file.
func (t *tree) edit(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	name, err := t.toWrite(pathIn(r))
	if err != nil {
		return value.Value{}, err
	}
	file, err := t.load(name)
	if err != nil {
		return value.Value{}, err
	}
	data, err := file.edited(ctx, r)
	if r.InDoubt {
		if made, err := wasMade(ctx, r, file.data, data); made || err != nil {
			return changedFile(name), err
		}
	}
	if err == nil {
		err = leaveMarks(ctx, r, data)
	}
	if err != nil {
		return value.Value{}, err
	}
	return changedFile(name), t.replace(r, name, data)
}

// edited returns what a call makes of the file.
func (f TextFile) edited(ctx context.Context, r *scheduler.Request) ([]byte, error) {
	old, replacement := f.WithLF(r.Data.Get("old").TextOrEmpty()), f.WithLF(r.Data.Get("new").TextOrEmpty())
	places, err := find(ctx, f.Shown(), old, replacement, isSet(r, "all"))
	if err != nil {
		return nil, err
	}
	return f.Replace(places, len(old), replacement)
}

// find returns the offsets of the passages to replace.
func find(ctx context.Context, text, old, replacement string, all bool) ([]int, error) {
	switch old {
	case "":
		return nil, errors.New("old is empty; to add text, give the line next to it as old and both as new, or use " + Write)
	case replacement:
		return nil, errors.New("old and new are the same, so nothing would change")
	}
	step := len(old)
	if !all {
		step = 1 // passages that overlap are ambiguous too
	}
	var places []int
	for from := 0; all || len(places) <= maxPlacesTold; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		places, from = append(places, from+i), from+i+step
	}
	switch {
	case len(places) == 0:
		return nil, notFound(secret.BlankWhole(ctx, text), old, replacement)
	case len(places) > 1 && !all:
		return nil, ambiguous(text, places)
	}
	return places, nil
}
