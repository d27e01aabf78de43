package store_test

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// TestContract holds each scheduler.Store to the same behaviour.
func TestContract(t *testing.T) {
	for name, test := range map[string]func(*testing.T, scheduler.Store){
		"absent": testAbsent, "values": testValues, "slots": testSlots,
		"manifests": testManifests, "blobs": testBlobs, "goroutines": testGoroutines,
	} {
		t.Run(name+"/memory", func(t *testing.T) { test(t, new(scheduler.Memory)) })
		t.Run(name+"/sqlite", func(t *testing.T) { test(t, open(t, t.TempDir())) })
	}
}

var deepest = strings.Repeat("[", value.MaxDepth) + strings.Repeat("]", value.MaxDepth)

func testAbsent(t *testing.T, s scheduler.Store) {
	ctx, absent := t.Context(), holds(t, value.Value{})
	for _, ref := range []string{value.Null().Digest().String(), value.Null().LegacyRef(), "", "%"} {
		absent(s.Value(ctx, ref))
		absent(s.Manifest(ctx, ref))
		absent(s.Slot(ctx, "seen", ref))
	}
}

func testValues(t *testing.T, s scheduler.Store) {
	ctx := t.Context()
	for _, text := range []string{
		`null`, `""`, `"a\u0000é"`, `12345678901234567890123`, `{"10":1,"2":[true]}`, deepest,
		`"` + strings.Repeat("x", 1<<20) + `"`,
	} {
		v := value.MustParse(text)
		must(t, s.PutValue(ctx, v))
		must(t, s.PutValue(ctx, v))
		holds(t, v)(s.Value(ctx, v.Digest().String()))
		holds(t, v)(s.Value(ctx, v.LegacyRef()))
		holds(t, value.Value{})(s.Manifest(ctx, v.Digest().String()))
	}
}

func testSlots(t *testing.T, s scheduler.Store) {
	ctx := t.Context()
	keys := []string{"", "a", "A", "a\x00b", "1", "01", "'%_"}
	for i, key := range keys {
		must(t, s.SetSlot(ctx, "seen", key, value.Null()))
		must(t, s.SetSlot(ctx, "seen", key, value.Int(i)))
	}
	for i, key := range keys {
		holds(t, value.Int(i))(s.Slot(ctx, "seen", key))
		holds(t, value.Value{})(s.Slot(ctx, "other", key))
	}
}

func testManifests(t *testing.T, s scheduler.Store) {
	ctx := t.Context()
	root := load(t, nested).Manifest
	deep := load(t, `{cells: [{id: c, kind: const, outputs: {v: {type: json, value: `+deepest+`}}}]}`).Manifest
	must(t, s.PutManifest(ctx, root))
	must(t, s.PutManifest(ctx, deep))
	for _, m := range append(root.Tree(), deep) {
		holds(t, m.Value)(s.Manifest(ctx, m.Digest.String()))
	}
	ref, source := root.Legacy()
	holds(t, source)(s.Manifest(ctx, ref))
}

func testBlobs(t *testing.T, s scheduler.Store) {
	ctx := t.Context()
	for _, text := range []string{"", "\x00\xff\x00", `"JSON"`, strings.Repeat("x", 1<<20)} {
		digest := value.Sum([]byte(text))
		_, err := s.Blob(ctx, digest)
		if failure, ok := errors.AsType[*organism.Failure](err); !ok || failure.Code != organism.InputMissing {
			t.Errorf("before %.9q is put, its digest gives %v", text, err)
		}
		for range 2 {
			data := append([]byte(nil), text...) // nil if it is empty
			if got, err := s.PutBlob(ctx, data); err != nil || got != digest {
				t.Fatalf("%.9q is put as %v, %v", text, got, err)
			}
			clear(data) // neither this slice nor the next is the store's own
			data, err = s.Blob(ctx, digest)
			if err != nil || !bytes.Equal(data, []byte(text)) {
				t.Fatalf("%.9q comes back as %.9q, %v", text, data, err)
			}
			clear(data)
		}
		holds(t, value.Value{})(s.Value(ctx, digest.String()))
	}
}

func testGoroutines(t *testing.T, s scheduler.Store) {
	ctx := t.Context()
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			key, v := strconv.Itoa(i), value.Int(i)
			if err := s.SetSlot(ctx, "seen", key, v); err != nil {
				t.Error(err)
			}
			holds(t, v)(s.Slot(ctx, "seen", key))
		})
	}
	all.Wait()
}
