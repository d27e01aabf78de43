// Package receipt is the record of a run: its format, digest and differences.
//
// A receipt is one JSON object in the canonical form of package value:
//
//	{args, cells, contract, digest, effects, failure?, host,
//	 manifestDigest, manifests, outcome, outputs, signatures?, work}
//
// Its digest is "blake3:" and the hex BLAKE3 hash of the canonical text of that
// object without the keys digest, manifests and signatures. The manifests are
// covered all the same: manifestDigest is the hash of the root, which holds the
// hash of each child, and a verifier accepts no others.
//
// A receipt holds what the world contributed and what followed from it, but
// nothing about when or in which order things happened. So the same answers
// give the same bytes. docs/receipt.md specifies every field.
package receipt

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	// Contract is the version of the format.
	Contract = "morphogen.run.v2"
	// MaxSize is the ceiling on a receipt, in bytes. It fits in a row of SQLite.
	MaxSize = 900 << 20
	// MaxInline is the size above which a receipt holds only the digest of what
	// a replay can rebuild.
	MaxInline = 4 << 10
)

// IsLarge reports whether v is above [MaxInline].
func IsLarge(v value.Value) bool { return v.Size() > MaxInline }

// Receipt is the record of one run. It comes from a scheduler or from [Parse],
// and is not to be changed.
type Receipt struct {
	Digest value.Digest

	ManifestDigest value.Digest
	Manifests      value.Value // an object from digest to normal form
	Host           value.Value // {budgets, fns, layer, prices, tools}: what the host brought to the run
	Args           value.Value // by input cell and port

	Outcome Outcome
	Failure *Failure
	Outputs value.Value // by interface name
	Work    Work
	Cells   []Cell   // in the order of their paths
	Effects []Effect // in declared order, and then those that went unused

	Signatures value.Value // by public key, and unchecked; see [Receipt.Signers]

	text []byte
}

// Outcome is how a run ended.
type Outcome string

// The outcomes of a run.
const (
	Complete Outcome = "complete" // skips and caught failures included
	Failed   Outcome = "failed"
	Waiting  Outcome = "waiting" // some requests have no answer yet
	Stuck    Outcome = "stuck"   // nothing can go on; only a bug in the scheduler leads here
)

// Failure is why a run failed, with the path of the innermost cell at fault.
type Failure struct {
	organism.Failure
	Path string `json:"path"`
}

// Work is the ledger of a run.
type Work struct {
	Steps      int64 `json:"steps"`
	AgentCalls int64 `json:"agentCalls"`
	Units      int64 `json:"units"`
	// These two count only calls whose usage is recorded, and whose cost is known.
	Tokens int64          `json:"tokens,omitzero"`
	Cost   organism.Money `json:"costUsd,omitzero"`
}

// Status is what became of a cell, or of an effect that has no answer from the world.
type Status string

// The statuses of a cell. An effect can be cancelled, refused or waiting.
const (
	StatusCommitted Status = "committed"
	StatusSkipped   Status = "skipped"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
	StatusWaiting   Status = "waiting"
	StatusRefused   Status = "refused"
)

// Cell is the record of one cell.
type Cell struct {
	Path    string
	Status  Status
	Work    int64          // its own and that of the cells inside it
	Outputs []value.Member // those up to MaxInline, by name; may hold absent ones
	Details *Details       // nil if there are none
}

// Details are the parts of a record that most cells lack.
type Details struct {
	Failure       *organism.Failure
	OutputDigests value.Value // by name, for the outputs above MaxInline
	ShadowOut     value.Value // the label that a shadowed classifier would have committed
	Rounds, Items int
}

// Cell returns the record at a path, or nil.
func (r *Receipt) Cell(path string) *Cell {
	i, found := slices.BinarySearchFunc(r.Cells, path, func(c Cell, path string) int { return strings.Compare(c.Path, path) })
	if !found {
		return nil
	}
	return &r.Cells[i]
}

// Failure returns why the cell failed, or nil.
func (c *Cell) Failure() *organism.Failure {
	if c.Details == nil {
		return nil
	}
	return c.Details.Failure
}

// Bytes returns the receipt's canonical text, which is not to be changed.
func (r *Receipt) Bytes() []byte { return r.text }

// MarshalJSON returns the same, so that a receipt inside other JSON still verifies.
func (r *Receipt) MarshalJSON() ([]byte, error) { return slices.Clone(r.text), nil }

// Title returns the name or key of the root manifest, or "".
func (r *Receipt) Title() string { return organism.Title(r.Manifests.Get(r.ManifestDigest.String())) }

// Kind says what an effect asks for.
type Kind string

// The kinds of effect.
const (
	KindModel     Kind = "model"      // an agent's or a classifier's answer
	KindGate      Kind = "gate"       // a person's decision
	KindConfirm   Kind = "confirm"    // a person's leave to call a tool
	KindTool      Kind = "tool"       // a call of a host tool
	KindStore     Kind = "store"      // keep a value
	KindLoad      Kind = "load"       // a stored value
	KindHas       Kind = "has"        // whether a value is stored
	KindSlotRead  Kind = "slot.read"  // a slot's value
	KindSlotWrite Kind = "slot.write" // set a slot
	KindSpawn     Kind = "spawn"      // admit and keep a manifest, and find those that it embeds
)

// IsKnown reports whether k is one of the kinds above.
func (k Kind) IsKnown() bool {
	return slices.Contains([]Kind{KindModel, KindGate, KindConfirm, KindTool, KindStore, KindLoad, KindHas, KindSlotRead, KindSlotWrite, KindSpawn}, k)
}

// IsAgentCall reports whether an effect of this kind counts toward maxAgentCalls.
func (k Kind) IsAgentCall() bool { return k == KindModel || k == KindGate }

// IsDecision reports whether an effect of this kind is for a person to answer.
func (k Kind) IsDecision() bool { return k == KindGate || k == KindConfirm }

// EffectID names an effect within a run, whenever it happens.
type EffectID struct {
	Path    string
	Turn    int  // of a model's conversation
	Attempt int  // within the turn
	Call    int  // among the further effects of the turn, such as tool calls
	Confirm bool // the decision that comes before that call, not the call itself
	Layer   bool // the layer's check of that call, or with no call its brief
}

// String returns the path, followed by the indices that are not zero.
func (id EffectID) String() string { return id.Path + id.suffix() }

func (id EffectID) suffix() string {
	var suffix []byte
	for i, n := range [...]int{id.Turn, id.Attempt, id.Call} {
		if n != 0 {
			suffix = fmt.Appendf(suffix, "#%s%d", [...]string{"turn", "attempt", "call"}[i], n)
		}
	}
	if id.Confirm {
		suffix = append(suffix, "#confirm"...)
	}
	if id.Layer {
		suffix = append(suffix, "#layer"...)
	}
	return string(suffix)
}

// Effect is one request with its answer.
type Effect struct {
	EffectID
	Kind Kind

	// One of these two is set.
	Request       value.Value
	RequestDigest value.Digest

	Answer
	// OutputDigest stands in for a large Output that the receipt already accounts for.
	OutputDigest value.Digest
	// Unused marks an answer to a request past the point where a budget cut the run.
	Unused bool
}

// Answer is what a request got.
type Answer struct {
	Output value.Value // absent for a write, and for what is not in the store
	// Calls, in place of an Output, are a model's native tool calls: a list of
	// {id, inputs, tool}.
	Calls value.Value
	Error *organism.Failure

	Note     string      // a person's remark at a gate
	By       string      // who that was
	Executor string      // the configured name of whatever answered
	Raw      value.Value // a model's reply as its provider gave it, also beside an Error
	Usage    *Usage      // likewise

	// Status is set when the driver answers in the world's place.
	Status  Status
	Sent    bool // the call had gone out before that, and so counts
	Refusal *Refusal
}

// Refusal says which budget could not bear a call.
type Refusal struct {
	Budget string      // the path of the cell that owns it; "" for the root's
	Limit  string      // its key: maxAgentCalls, maxTokens or maxCostUsd
	Spent  value.Value // under it so far, in the unit of that key
	Lost   value.Value // the part of that whose answers a crash or an interrupt lost, if any
}

// Counts reports whether the effect used one of maxAgentCalls.
func (e *Effect) Counts() bool { return e.Kind.IsAgentCall() && (e.Status == "" || e.Sent) }

// Enclosing yields the root's path and every other prefix of a cell's path.
func Enclosing(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield("") {
			return
		}
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}

// Header returns a receipt of what a run like this one is given, with these arguments.
func (r *Receipt) Header(args value.Value) *Receipt {
	header := &Receipt{ManifestDigest: r.ManifestDigest, Manifests: r.Manifests, Host: r.Host, Args: args, Outputs: value.Object(), Outcome: Waiting}
	header.Seal()
	return header
}
