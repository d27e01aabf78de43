package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

func TestSaveRun(t *testing.T) {
	ctx, dir, o := t.Context(), t.TempDir(), load(t, nested)
	s, r := open(t, dir), receiptOf(t, o, 1)
	var want []store.Run
	for i, id := range []string{"newer", "older"} {
		started := noon.Add(-time.Duration(i))
		must(t, s.SaveRun(ctx, id, started, time.Second, o.Manifest, r))
		want = append(want, store.Run{id, r.Digest, o.Manifest.Digest, "Outer", receipt.Complete, started, time.Second, r.Work, "", ""})
	}
	if s.SaveRun(ctx, "older", noon, 0, o.Manifest, receiptOf(t, o, 2)) == nil {
		t.Error("an id was used twice")
	}

	for limit, want := range [][]store.Run{want, want[:1], want, want} {
		got, err := s.Runs(ctx, limit)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("limit %d: %s", limit, diff)
		}
	}
	if n := rowsIn(t, dir, "receipts"); n != 1 {
		t.Errorf("%d receipts are stored, want 1", n)
	}
	if got, err := s.Receipt(ctx, r.Digest); err != nil || !bytes.Equal(got.Bytes(), r.Bytes()) {
		t.Errorf("the receipt did not come back: %v", err)
	}
	if _, err := s.Receipt(ctx, value.Digest{}); !errors.Is(err, store.ErrNoRun) {
		t.Errorf("an unknown receipt gave %v", err)
	}
	holds(t, o.Manifest.Value)(s.Manifest(ctx, o.Manifest.Digest.String()))
}

func TestFindRun(t *testing.T) {
	ctx, s, o := t.Context(), open(t, t.TempDir()), load(t, nested)
	if _, err := s.FindRun(ctx, "last"); !errors.Is(err, store.ErrNoRun) {
		t.Errorf("the last of no runs gave %v", err)
	}
	one, twin := receiptOf(t, o, 0), receiptOf(t, o, 1)
	for n := 2; twin.Digest[0] != one.Digest[0]; n++ {
		twin = receiptOf(t, o, n)
	}
	must(t, s.SaveRun(ctx, "xy", noon, 0, o.Manifest, one))
	must(t, s.SaveRun(ctx, "xyz1", noon, 0, o.Manifest, one))
	must(t, s.SaveRun(ctx, "xw22", noon.Add(-time.Hour), 0, o.Manifest, twin))

	digest := one.Digest.String()
	for name, want := range map[string]string{
		"last": "xyz1", "xy": "xy", "xyz": "xyz1", "xw": "xw22",
		digest: "xyz1", digest[:20]: "xyz1", digest[7:20]: "xyz1", twin.Digest.String(): "xw22",
	} {
		if got, err := s.FindRun(ctx, name); got.ID != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", name, got.ID, err, want)
		}
	}
	for _, name := range []string{"", "blake3:", "bl", "las", "%", "x_", "*", digest + "0"} {
		if _, err := s.FindRun(ctx, name); !errors.Is(err, store.ErrNoRun) {
			t.Errorf("%q gave %v", name, err)
		}
	}
	for _, name := range []string{"x", digest[:9]} {
		message := fmt.Sprint(errorOf(s.FindRun(ctx, name)))
		if !strings.Contains(message, "xyz1  "+digest) || !strings.Contains(message, "xw22") {
			t.Errorf("%q gave %s", name, message)
		}
	}
}

func TestNewRunID(t *testing.T) {
	form := regexp.MustCompile(`^[g-km-z][0-9a-km-z]{11}$`)
	seen := map[string]bool{}
	for range 10_000 {
		id := store.NewRunID()
		if seen[id] || !form.MatchString(id) {
			t.Fatalf("%q is repeated or ill-formed", id)
		}
		seen[id] = true
	}
}

// BenchmarkOneRun measures all that the store adds to a command that runs once.
func BenchmarkOneRun(b *testing.B) {
	o := load(b, nested)
	r := receiptOf(b, o, 1)
	save := func(b *testing.B, dir string) {
		s, err := store.Open(dir)
		must(b, err)
		must(b, s.SaveRun(b.Context(), store.NewRunID(), time.Now(), 0, o.Manifest, r))
		must(b, s.Close())
	}
	b.Run("new store", func(b *testing.B) {
		for parent := b.TempDir(); b.Loop(); {
			save(b, filepath.Join(parent, store.NewRunID()))
		}
	})
	b.Run("existing store", func(b *testing.B) {
		dir := b.TempDir()
		for save(b, dir); b.Loop(); {
			save(b, dir)
		}
	})
}

func BenchmarkAmong100000Runs(b *testing.B) {
	ctx, dir, o := b.Context(), b.TempDir(), load(b, nested)
	s, r := open(b, dir), receiptOf(b, o, 1)
	must(b, s.SaveRun(ctx, "first", noon, 0, o.Manifest, r))
	execute(b, dir, `
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 100000)
		INSERT INTO runs SELECT NULL, 'x' || n, digest, manifest, title, outcome, n, 0, 0, 0, 0 FROM numbers, runs`)
	for name, query := range map[string]func() error{
		"list 20":   func() error { return errorOf(s.Runs(ctx, 20)) },
		"list all":  func() error { return errorOf(s.Runs(ctx, 0)) },
		"by id":     func() error { return errorOf(s.FindRun(ctx, "x54321")) },
		"by digest": func() error { return errorOf(s.FindRun(ctx, r.Digest.String()[:12])) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, query())
			}
		})
	}
}
