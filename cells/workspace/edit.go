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
func (f textFile) edited(ctx context.Context, r *scheduler.Request) ([]byte, error) {
	old, replacement := withLF(r.Data.Get("old").TextOrEmpty()), withLF(r.Data.Get("new").TextOrEmpty())
	places, err := find(ctx, withLF(f.text), old, replacement, isSet(r, "all"))
	if err != nil {
		return nil, err
	}
	replacement = f.withLineEnds(replacement)
	if len(places)*len(replacement) > maxFileBytes {
		return nil, errTooLarge
	}
	return f.encode(splice(f.text, places, len(old), replacement))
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

// splice replaces passages of one length. They were found with CRLF read as LF,
// and every byte outside them stays as it is.
func splice(text string, places []int, length int, replacement string) string {
	var spliced strings.Builder
	take := func(n int) (taken string) {
		end := 0
		for ; n > 0; n, end = n-1, end+1 {
			if strings.HasPrefix(text[end:], "\r\n") {
				end++
			}
		}
		taken, text = text[:end], text[end:]
		return taken
	}
	done := 0
	for _, place := range places {
		spliced.WriteString(take(place - done))
		spliced.WriteString(replacement)
		take(length)
		done = place + length
	}
	return spliced.String() + text
}
