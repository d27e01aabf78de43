package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// edit would do harm if it were done twice: one that adds a line after another
// still finds its passage afterwards. So before it changes the file, it leaves a
// mark in the store, of the call and of the content that it is about to write.
// A call in doubt has been made if the file as it now stands has that mark.
func (t *tree) edit(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	name, err := t.toWrite(pathIn(r))
	if err != nil {
		return value.Value{}, err
	}
	file, err := t.load(name)
	if err != nil {
		return value.Value{}, err
	}
	if r.InDoubt {
		switch _, err := r.Blobs.Blob(ctx, value.Sum(mark(r, file.data))); {
		case err == nil:
			return changedFile(name), nil
		case !isMissing(err):
			return value.Value{}, err
		}
	}

	old, replacement := withLF(r.Data.Get("old").TextOrEmpty()), withLF(r.Data.Get("new").TextOrEmpty())
	places, err := find(withLF(file.text), old, replacement, isSet(r, "all"))
	if err != nil {
		return value.Value{}, err
	}
	replacement = file.withLineEnds(replacement)
	if len(places)*len(replacement) > maxFileBytes {
		return value.Value{}, errTooLarge
	}
	data, err := file.encode(splice(file.text, places, len(old), replacement))
	if err != nil {
		return value.Value{}, err
	}
	if _, err := r.Blobs.PutBlob(ctx, mark(r, data)); err != nil {
		return value.Value{}, err
	}
	return changedFile(name), t.replace(r, name, data)
}

func mark(r *scheduler.Request, content []byte) []byte {
	return fmt.Appendf(nil, "%s %s left %s", Edit, r.IdempotencyKey, value.Sum(content))
}

func isMissing(err error) bool {
	failure, ok := errors.AsType[*organism.Failure](err)
	return ok && failure.Code == organism.InputMissing
}

// find returns the offsets of the passages to replace.
func find(text, old, replacement string, all bool) ([]int, error) {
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
		return nil, notFound(text, old, replacement)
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
