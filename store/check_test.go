package store_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// wholeStore returns the folder of a closed store that has a row of each kind.
func wholeStore(t *testing.T) string {
	t.Helper()
	dir, ctx := t.TempDir(), t.Context()
	s := open(t, dir)
	saveOldRun(t, s, "old", stored(t, s, value.Int(1)))
	_, err := s.PutBlob(ctx, []byte("a file"))
	must(t, err)
	must(t, s.SetSlot(ctx, "state", "k", value.Int(1)))
	j, err := s.Start(ctx, "killed", "", nil)
	must(t, err)
	_, err = j.Begin(ctx, mentioning(t, value.Null()))
	must(t, err)
	j.Close()
	must(t, s.Close())
	return dir
}

func TestCheckNamesEachPieceOfDamage(t *testing.T) {
	for harm, want := range map[string]string{
		`SELECT 1`:                              "",
		`UPDATE receipts SET body = x'30'`:      "the receipt blake3:",
		`UPDATE stored_values SET body = x'30'`: "the value blake3:",
		`UPDATE blobs SET body = x'30'`:         "the file blake3:",
		`UPDATE slots SET body = x'30'`:         `the slot "state" under the key "k" does not match`,
		`UPDATE journal SET body = x'30'`:       "entry 0 in the journal of the run killed",
		`DELETE FROM receipts`:                  "the run old lacks its receipt",
		`DELETE FROM manifests`:                 "the run old lacks its manifest",
		`DELETE FROM journal`:                   "the run killed lacks its journal",

		`UPDATE manifests SET body = x'30' WHERE ref LIKE 'sha256:%'`:                        "the manifest sha256:",
		`INSERT INTO decisions VALUES (1, 'killed', 'ask', 0, '', x'')`:                      "the decision on ask in the run killed",
		`INSERT INTO studies VALUES ('study-a', '', '', 0, '', '', x'')`:                     "the report of study-a",
		`INSERT INTO studies (id, subject, title, started_ns) VALUES ('study-a', '', '', 0)`: "",
		`DELETE FROM manifests WHERE title = 'Inner'`:                                        "the manifest blake3:",
		`INSERT INTO effect_cache VALUES ('k', 0, '', x'')`:                                  "the cached answer k",
	} {
		t.Run(harm, func(t *testing.T) {
			dir := wholeStore(t)
			execute(t, dir, harm)
			damage, err := store.Check(t.Context(), dir)
			must(t, err)
			if len(damage) != min(len(want), 1) || !strings.HasPrefix(strings.Join(damage, ""), want) {
				t.Errorf("got %q, want only %q", damage, want)
			}
		})
	}
}

func TestCheckFindsAnyPageOverwritten(t *testing.T) {
	const pageSize = 4096
	whole, err := os.ReadFile(fileIn(wholeStore(t)))
	must(t, err)
	for start := 0; start < len(whole); start += pageSize {
		dir, harmed := t.TempDir(), bytes.Clone(whole)
		copy(harmed[start:], bytes.Repeat([]byte{0xff}, pageSize))
		must(t, os.WriteFile(fileIn(dir), harmed, 0o600))
		if damage, err := store.Check(t.Context(), dir); err != nil || len(damage) == 0 {
			t.Errorf("page %d: got %q, %v; want damage", start/pageSize+1, damage, err)
		}
	}
}

func TestCheckFindsAMissingModule(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).PutManifest(t.Context(), load(t, `
cells:
  - id: grow
    kind: spawn
    modules: {part: {name: Part, cells: [], interface: {inputs: {}, outputs: {}}}}`).Manifest))
	execute(t, dir, `DELETE FROM manifests WHERE title = 'Part'`)
	if damage, err := store.Check(t.Context(), dir); err != nil || len(damage) != 1 || !strings.Contains(damage[0], "lacks its child") {
		t.Errorf("got %q, %v", damage, err)
	}
}
