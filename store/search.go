package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Search picks some runs. Its zero value picks none, since it has no limit.
type Search struct {
	// Text is a part of a title, or the start of an id or of a receipt's digest.
	// The case of ASCII letters does not count.
	Text string
	// With either of these, a run must have that outcome or be among those ids.
	Outcome receipt.Outcome
	IDs     []string
	// Before is the id of a run. Only older ones are picked, so that a page of
	// the list stays put while new runs arrive.
	Before string
	// Among, unless it is 0, is how many of the newest runs to look at.
	Among int
	Limit int
}

const matchesText = `(:text = '' OR title LIKE '%' || :text || '%' ESCAPE '\' OR id LIKE :text || '%' ESCAPE '\'
	OR length(:text) >= 4 AND (digest LIKE :text || '%' ESCAPE '\' OR digest LIKE '` + digestScheme + `' || :text || '%' ESCAPE '\') AND digest != :none)`

func textArgs(text string) []any {
	literal := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text)
	return []any{sql.Named("text", literal), sql.Named("none", value.Digest{}.String())}
}

// Search lists the runs that match, newest first.
func (s *Store) Search(ctx context.Context, q Search) ([]Run, error) {
	where := notEvents + ` AND ` + matchesText
	if q.Outcome != "" || q.IDs != nil {
		where += ` AND (outcome = :outcome OR id IN (SELECT value FROM json_each(:ids)))`
	}
	if q.Before != "" {
		where += ` AND (started_ns, seq) < (SELECT started_ns, seq FROM runs WHERE id = :before)`
	}
	if q.Among > 0 {
		where += ` AND started_ns >= (SELECT min(started_ns) FROM (SELECT started_ns FROM runs` + notEvents + newestFirst + ` LIMIT :among))`
	}
	return list(ctx, s, scanRun, selectRuns+where+newestFirst+` LIMIT :limit`, append(textArgs(q.Text),
		sql.Named("outcome", q.Outcome), sql.Named("ids", value.Texts(q.IDs).String()), sql.Named("before", q.Before),
		sql.Named("among", q.Among), sql.Named("limit", q.Limit))...)
}
