package verify_test

import (
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

func TestABatchCompilesEachOrganismOnce(t *testing.T) {
	runOf := func(manifest, argument int) *receipt.Receipt {
		o, err := morphogen.Parse(fmt.Appendf(nil, "name: n%d\ncells: [{id: in, kind: input, outputs: {n: json}}]", manifest))
		if err != nil {
			t.Fatal(err)
		}
		m, err := scheduler.New(o, value.Object().With("in", value.Object().With("n", value.Int(argument))), scheduler.Options{})
		if err != nil || m.Next() != nil {
			t.Fatal("the run did not end: ", err)
		}
		return m.Receipt()
	}
	batch, compiled := verify.NewBatch(nil), map[*organism.Organism]bool{}
	for i := range 6 {
		r := runOf(i%2, i)
		o, err := batch.Organism(r)
		result, replayed, unverified := batch.Observe(r, verify.Observer{})
		if err != nil || unverified != nil || !result.OK {
			t.Fatal(err, unverified, result.Err())
		}
		compiled[o], compiled[replayed] = true, true
	}
	if len(compiled) != 2 {
		t.Errorf("two manifests were compiled %d times", len(compiled))
	}
	forged := runOf(0, 0)
	forged.Manifests = value.Object().With(forged.ManifestDigest.String(), value.Object())
	if result, _, _ := batch.Observe(forged, verify.Observer{}); result.OK {
		t.Error("a receipt with another manifest under a known digest verifies")
	}
}
