package store_test

import (
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

func TestCacheKeepsTheLastAnswerAndReportsDamage(t *testing.T) {
	ctx, dir, key := t.Context(), t.TempDir(), value.Text("request").Digest()
	s := open(t, dir)
	holds(t, value.Value{})(s.CachedAnswer(ctx, key))
	for _, answer := range []value.Value{value.Text("first"), value.Text("second")} {
		must(t, s.CacheAnswer(ctx, key, answer))
		holds(t, answer)(s.CachedAnswer(ctx, key))
	}
	execute(t, dir, `UPDATE effect_cache SET body = CAST('"forged"' AS BLOB)`)
	if answer, err := s.CachedAnswer(ctx, key); err == nil {
		t.Errorf("a damaged answer reads as %s", answer)
	}
}
