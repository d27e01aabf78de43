package store_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

func TestDamageIsReportedAndMendedByWritingAgain(t *testing.T) {
	ctx, o, v := t.Context(), load(t, nested), value.Text("kept")
	r := receiptOf(t, o, 1)
	legacyRef, _ := o.Manifest.Legacy()
	for _, damage := range []string{`"other JSON"`, `{"cut`} {
		dir := t.TempDir()
		s := open(t, dir)
		fill := func() {
			must(t, s.PutValue(ctx, v))
			must(t, s.SetSlot(ctx, "seen", "", v))
			must(t, errorOf(s.PutBlob(ctx, []byte("kept"))))
			must(t, s.SaveRun(ctx, store.NewRunID(), noon, 0, o.Manifest, r))
		}
		readAll := func() map[string]error {
			return map[string]error{
				"value":           errorOf(s.Value(ctx, v.Digest().String())),
				"legacy value":    errorOf(s.Value(ctx, v.LegacyRef())),
				"manifest":        errorOf(s.Manifest(ctx, o.Manifest.Digest.String())),
				"legacy manifest": errorOf(s.Manifest(ctx, legacyRef)),
				"slot":            errorOf(s.Slot(ctx, "seen", "")),
				"slots":           errorOf(s.Slots(ctx, "")),
				"blob":            errorOf(s.Blob(ctx, value.Sum([]byte("kept")))),
				"receipt":         errorOf(s.Receipt(ctx, r.Digest)),
			}
		}

		fill()
		for _, table := range []string{"stored_values", "manifests", "slots", "blobs", "receipts"} {
			execute(t, dir, fmt.Sprintf("UPDATE %s SET body = x'%x'", table, damage))
		}
		for what, err := range readAll() {
			if failure, ok := errors.AsType[*organism.Failure](err); !ok || failure.Code != organism.DigestMismatch {
				t.Errorf("the %s, damaged to %s, gave %v", what, damage, err)
			}
		}
		fill()
		for what, err := range readAll() {
			if err != nil {
				t.Errorf("the %s, written again, gave %v", what, err)
			}
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestALegacyRefKeepsItsMeaning(t *testing.T) {
	ctx, s := t.Context(), open(t, t.TempDir())
	first, second := value.MustParse("9007199254740993"), value.MustParse("9007199254740992")
	must(t, s.PutValue(ctx, first))
	must(t, s.PutValue(ctx, second))
	holds(t, first)(s.Value(ctx, second.LegacyRef()))
	holds(t, second)(s.Value(ctx, second.Digest().String()))
}

func TestPutBundle(t *testing.T) {
	ctx, s := t.Context(), open(t, t.TempDir())
	root, v := load(t, nested).Manifest, value.Text("payload")
	must(t, s.PutBundle(ctx, root, &organism.Bundle{Values: value.Object().With(v.LegacyRef(), v)}))

	holds(t, v)(s.Value(ctx, v.LegacyRef()))
	got, err := s.Manifests(ctx)
	must(t, err)
	want := []store.ManifestInfo{{root.Tree()[1].Digest, "Inner", 1}, {root.Digest, "Outer", 2}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFindManifest(t *testing.T) {
	ctx, s := t.Context(), open(t, t.TempDir())
	root := load(t, nested).Manifest
	must(t, s.PutManifest(ctx, root))
	ref := root.Digest.String()
	legacyRef, source := root.Legacy()
	for prefix, want := range map[string]value.Value{
		ref: root.Value, ref[:15]: root.Value, ref[7:15]: root.Value,
		legacyRef: source, legacyRef[:15]: source, legacyRef[7:15]: source,
	} {
		holds(t, want)(s.FindManifest(ctx, prefix))
	}
	for _, prefix := range []string{"", "blake3:", "sha256:", "%", ref + "0", "sha256:" + ref[7:]} {
		if _, err := s.FindManifest(ctx, prefix); !errors.Is(err, store.ErrNoManifest) {
			t.Errorf("%q gave %v", prefix, err)
		}
	}

	var twin *organism.Manifest
	for i := 0; twin == nil || twin.Digest[0] != root.Digest[0]; i++ {
		twin = load(t, fmt.Sprintf("{name: n%d, cells: [{id: in, kind: input, outputs: {n: json}}]}", i)).Manifest
	}
	must(t, s.PutManifest(ctx, twin))
	message := fmt.Sprint(errorOf(s.FindManifest(ctx, ref[:9])))
	if !strings.Contains(message, ref) || !strings.Contains(message, twin.Digest.String()) {
		t.Errorf("a shared prefix gave %s", message)
	}
}

func TestListAndDeleteSlots(t *testing.T) {
	ctx, s := t.Context(), open(t, t.TempDir())
	all := []store.Slot{{"a", "", value.Int(1)}, {"a", "k", value.Null()}, {"b", "k", value.Int(3)}}
	for _, i := range []int{2, 1, 0} {
		must(t, s.SetSlot(ctx, all[i].Name, all[i].Key, all[i].Value))
	}
	lists := func(name string, want []store.Slot) {
		t.Helper()
		got, err := s.Slots(ctx, name)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("slots named %q: %s", name, diff)
		}
	}
	lists("", all)
	lists("a", all[:2])
	lists("c", []store.Slot{})
	for _, want := range []bool{true, false} {
		if got, err := s.DeleteSlot(ctx, "a", ""); got != want || err != nil {
			t.Errorf("DeleteSlot gave %v, %v; want %v", got, err, want)
		}
	}
	lists("", all[1:])
}
