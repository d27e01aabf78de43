package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

const (
	maxPaths      = 500
	maxMatches    = 200
	maxMatchBytes = 240
)

func (t *tree) list(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	var paths []string
	err := t.walk(ctx, r, func(name string, _ fs.DirEntry) error {
		paths = append(paths, name)
		return nil
	})
	if err != nil {
		return value.Value{}, err
	}
	// One deep folder must not crowd out the shape of the project.
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	shown := 0
	for size := 0; shown < min(len(paths), maxPaths) && size < maxResultBytes; shown++ {
		size += len(paths[shown])
	}
	slices.Sort(paths[:shown])
	outputs := value.Object().With("paths", value.Texts(paths[:shown]))
	if shown < len(paths) {
		outputs = outputs.With("omitted", value.Int(len(paths)-shown))
	}
	return outputs, nil
}

func (t *tree) search(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	source := r.Data.Get("pattern").TextOrEmpty()
	if isSet(r, "literal") {
		source = regexp.QuoteMeta(source)
	}
	if _, err := regexp.Compile(source); err != nil {
		return value.Value{}, fmt.Errorf("%s; for plain text, set literal", abridge(err.Error(), maxMatchBytes))
	}
	s := searcher{pattern: regexp.MustCompile("(?m)" + source)}
	err := t.walk(ctx, r, func(name string, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		switch file, err := t.load(name); {
		case errors.Is(err, errTooLarge):
			s.note = value.Text("Files of over 16 MiB were not searched, such as " + name + ".")
		case err == nil:
			if text := file.Shown(); s.pattern.MatchString(text) {
				return s.scan(name, secret.BlankWhole(ctx, text))
			}
		}
		return nil
	})
	if err != nil {
		return value.Value{}, err
	}
	return value.Object().With("matches", value.Texts(s.matches)).With("note", s.note), nil
}

type searcher struct {
	pattern *regexp.Regexp
	matches []string
	size    int
	note    value.Value
}

// scan searches a whole text at once, which is far quicker than line by line.
func (s *searcher) scan(name, text string) error {
	for number := 1; text != ""; number++ {
		found := s.pattern.FindStringIndex(text)
		if found == nil {
			break
		}
		start := strings.LastIndexByte(text[:found[0]], '\n') + 1
		if start == len(text) { // what follows the last line break is no line
			break
		}
		if len(s.matches) == maxMatches || s.size > maxResultBytes {
			s.note = value.Text("There are more matches. Narrow the pattern, the path or the glob.")
			return fs.SkipAll
		}
		number += lineAt(text, start) - 1
		line, rest, _ := strings.Cut(text[start:], "\n")
		match := fmt.Sprintf("%s:%d:%s", name, number, around(line, found[0]-start))
		s.matches, s.size, text = append(s.matches, match), s.size+len(match), rest
	}
	return nil
}

// around returns the part of a long line in which a match begins.
func around(line string, match int) string {
	from := match - maxMatchBytes/4
	if len(line) <= maxMatchBytes || from <= 0 {
		return abridge(line, maxMatchBytes)
	}
	for !utf8.RuneStart(line[from]) {
		from--
	}
	return "…" + abridge(line[from:], maxMatchBytes)
}
