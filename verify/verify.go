// Package verify replays a receipt, and names the first place where the replay
// diverges from it.
//
// A replay is the ordinary scheduler, fed the receipt's own answers. It needs
// no store, key or network, and has no side effect. It shows that the records
// follow from the manifests, the arguments and the answers; it cannot show that
// those answers are the ones that the world gave. A signature says who vouches
// for that.
package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Result is the verdict on a receipt. As JSON it is what morphogen verify prints.
type Result struct {
	OK      bool             `json:"ok"`
	Outcome receipt.Outcome  `json:"outcome"`
	Digest  value.Digest     `json:"digest"`
	Signers []receipt.Signer `json:"signers,omitempty"`
	*Divergence

	why error // if the fault is not one that the replay found
}

// Divergence is the first place, in declared order, where a receipt says one
// thing and its replay another. A side that has nothing there is absent.
type Divergence struct {
	Path     string      `json:"path"` // of the cell, or "" for the run as a whole
	Field    string      `json:"field"`
	Recorded value.Value `json:"recorded"`
	Replayed value.Value `json:"replayed"`
}

// ErrDiverges is wrapped by [Result.Err].
var ErrDiverges = errors.New("the receipt diverges")

// Err returns nil if the receipt verified, and otherwise says where it diverges.
func (r Result) Err() error {
	if r.OK {
		return nil
	}
	if r.why != nil {
		return fmt.Errorf("%w: %w", ErrDiverges, r.why)
	}
	side := func(v value.Value) string { return cmp.Or(v.Excerpt(), "nothing") }
	place := value.Text(r.Field).Excerpt()
	if r.Path != "" {
		place += " of the cell " + value.Text(r.Path).Excerpt()
	}
	return fmt.Errorf("%w at %s: it records %s, and the replay gives %s", ErrDiverges, place, side(r.Recorded), side(r.Replayed))
}

// Observer is told what a replay rebuilds. Either function may be nil.
type Observer struct {
	Cell func(scheduler.Event)
	// Effect gets each request that is handed out, with its answer in full.
	Effect func(*scheduler.Request, scheduler.Answer)
}

// Receipt replays a receipt, and checks any signatures. fns must hold the fns
// that it uses; its tools it describes itself. An error means that no verdict is
// possible, as when a fn is missing.
func Receipt(r *receipt.Receipt, fns *organism.Registry) (Result, error) {
	return Observe(r, fns, Observer{})
}

// Observe is [Receipt] for a caller that wants what the receipt leaves out: the
// inputs of cells, and large outputs and requests.
func Observe(r *receipt.Receipt, fns *organism.Registry, observer Observer) (Result, error) {
	o, divergence, err := open(r, fns)
	if err != nil {
		return Result{}, err
	}
	return verdict(r, o, divergence, observer), nil
}

// verdict replays a receipt, unless it has diverged as it was opened.
func verdict(r *receipt.Receipt, o *organism.Organism, divergence *Divergence, observer Observer) Result {
	if divergence == nil {
		divergence = compare(r.Unsigned(), o, observer)
	}
	result := Result{OK: divergence == nil, Outcome: r.Outcome, Digest: r.Digest, Divergence: divergence}
	if result.OK {
		result = result.withSigners(r)
	}
	return result
}

// Against is [Receipt] for a caller that also demands a certain manifest.
func Against(r *receipt.Receipt, fns *organism.Registry, manifest value.Digest) (Result, error) {
	if manifest != r.ManifestDigest {
		recorded, given := value.Text(r.ManifestDigest.String()), value.Text(manifest.String())
		why := fmt.Errorf("it is a run of the manifest %s, and not of %s", recorded, given)
		return Result{Outcome: r.Outcome, Digest: r.Digest}.reject("manifestDigest", recorded, given, why), nil
	}
	return Receipt(r, fns)
}

// Organism compiles the manifests of a receipt against the tools that it records.
func Organism(r *receipt.Receipt, fns *organism.Registry) (*organism.Organism, error) {
	return unlessDiverged(open(r, fns))
}

func unlessDiverged(o *organism.Organism, divergence *Divergence, err error) (*organism.Organism, error) {
	if divergence != nil {
		err = Result{Divergence: divergence}.Err()
	}
	return o, err
}

// open compiles the receipt's manifests against its tools.
func open(r *receipt.Receipt, fns *organism.Registry) (*organism.Organism, *Divergence, error) {
	for ref, manifest := range r.Manifests.Members() {
		if digest := manifest.Digest().String(); digest != ref {
			return nil, &Divergence{"", "manifests", value.Text(ref), value.Text(digest)}, nil
		}
	}
	// The replay has just what the run had, whatever the caller has gained since.
	var had []organism.Callable
	for name, signature := range r.Host.Get("fns").Members() {
		fn := fns.Fn(name)
		switch {
		case fn == nil:
			return nil, nil, fmt.Errorf("the run used the fn %s, which this program lacks; verify it with the program that has that fn", value.Text(name).Excerpt())
		case !fn.Signature().Equal(signature):
			return nil, &Divergence{"", "host.fns." + name, signature, fn.Signature()}, nil
		}
		had = append(had, *fn)
	}
	for name, signature := range document.FromValue("", r.Host.Get("tools")).Root().Members() {
		// A signature that does not read well will not be written back the same.
		had = append(had, organism.ReadTool(name, signature, new(document.Checker)))
	}
	registry, err := fns.Builtins().With(had...)
	if err != nil {
		return nil, refused("host", r.Host, err), nil
	}
	root := r.ManifestDigest.String()
	if r.Manifests.Get(root).IsZero() {
		return nil, &Divergence{Field: "manifestDigest", Recorded: value.Text(root)}, nil
	}
	o, err := organism.Loader{Registry: registry}.Open(&organism.Bundle{Root: root, Manifests: r.Manifests})
	if err != nil {
		return nil, refused("manifests", value.Text(root), err), nil
	}
	layer, err := organism.ReadLayer(r.Host.Get("layer"))
	if err != nil {
		return nil, refused("host", r.Host, err), nil
	}
	return o.Under(layer), nil, nil
}

// refused is the divergence of a receipt whose run could not have started.
func refused(field string, recorded value.Value, why error) *Divergence {
	return &Divergence{"", field, recorded, value.Text("refused: " + why.Error())}
}

func compare(r *receipt.Receipt, o *organism.Organism, observer Observer) *Divergence {
	run, err := replay(r, o, observer)
	if err != nil {
		return refused("args", r.Args, err)
	}
	replayed := run.machine.Receipt()
	if bytes.Equal(r.Bytes(), replayed.Bytes()) {
		return run.audit()
	}
	first := causesFirst(r, o, receipt.Diff(r, replayed))[0]
	return &Divergence{first.Path, first.Field, first.A, first.B}
}
