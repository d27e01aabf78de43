package evidence

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

const (
	reportContract = "morphogen.report.v1"
	// MaxSize is the ceiling on a report, in bytes. It is below that on a row of the store.
	MaxSize = 900 << 20
	// wrapping is how many levels a report may put around a value.
	wrapping = value.MaxDepth + 32
)

// A Report is a study's figures, with all that they follow from. Its file has
// three more keys: digest, which covers all of this; receipts, by digest and
// without their manifests; and manifests, which holds each tree of those once.
type Report struct {
	Contract string `json:"contract"`
	Plan     *Plan  `json:"plan"`
	// Generations are the rounds of a search before its last.
	Generations []*Round `json:"generations,omitempty"`
	Round
	// Holdout is the score of the promoted candidate on the cases that no other has seen.
	Holdout *Score `json:"holdout,omitzero"`

	Digest value.Digest `json:"-"`

	head     value.Value // the fields above, as the file has them
	receipts map[value.Digest]value.Value
	trees    map[string]value.Value
}

// A Round is some entrants on the same cases.
type Round struct {
	Proposal *Proposal `json:"proposal,omitzero"`
	Scores   []*Score  `json:"systems"`
	Measure  Measure   `json:"measure"`
	// Pareto lists those that no other matches on passes, cost and calls, and beats on one.
	Pareto   []string `json:"pareto"`
	Promoted string   `json:"promoted,omitzero"`
}

// A Proposal is one run of the generator.
type Proposal struct {
	Receipt value.Digest `json:"receipt"`
	Spent   Spent        `json:"spent"`
	Failure string       `json:"failure,omitzero"` // why it gave no list of manifests
	Refused []Refusal    `json:"refused,omitempty"`
}

// A Refusal says why a proposed manifest is no candidate.
type Refusal struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// A Score is how one entrant did.
type Score struct {
	ID       string       `json:"id"`
	Manifest value.Digest `json:"manifest"`
	Rate
	Train      Rate `json:"train,omitzero"`
	Validation Rate `json:"validation,omitzero"`
	Failed     int  `json:"failed,omitzero"`
	Unjudged   int  `json:"unjudged,omitzero"`
	Spent
	Judging Spent    `json:"judging,omitzero"` // which is no part of the entrant's own cost
	Gap     *Gap     `json:"gap,omitzero"`
	Results []Result `json:"cases"`
}

// A Verdict is what became of one case.
type Verdict string

// The verdicts. Only the first counts as a pass.
const (
	Passed   Verdict = "passed"
	Missed   Verdict = "missed"   // the outputs are wrong
	Failed   Verdict = "failed"   // the run did not complete
	Unjudged Verdict = "unjudged" // the judge did not
)

// A Result is one entrant on one case.
type Result struct {
	Case        string         `json:"id"`
	Verdict     Verdict        `json:"verdict"`
	Reason      string         `json:"reason,omitzero"`
	EffectCalls int64          `json:"effectCalls"`
	Tokens      int64          `json:"tokens,omitzero"`
	Cost        organism.Money `json:"costUsd,omitzero"`
	Receipt     value.Digest   `json:"receipt"`
	Judgement   value.Digest   `json:"judgeReceipt,omitzero"`
}

// Rounds lists them in the order in which they ran.
func (r *Report) Rounds() []*Round { return append(slices.Clip(r.Generations), &r.Round) }

// LastScores lists those of the last round, and then the holdout's if there is one.
func (r *Report) LastScores() []*Score {
	if r.Holdout == nil {
		return r.Scores
	}
	return append(slices.Clip(r.Scores), r.Holdout)
}

func (r *Report) allScores() (scores []*Score) {
	for _, round := range r.Generations {
		scores = append(scores, round.Scores...)
	}
	return append(scores, r.LastScores()...)
}

// Misses lists the results that are no pass.
func (s *Score) Misses() []Result {
	return slices.DeleteFunc(slices.Clone(s.Results), func(r Result) bool { return r.Verdict == Passed })
}

// Cases returns those of the plan, by id.
func (r *Report) Cases() map[string]*Case {
	cases := make(map[string]*Case, len(r.Plan.Cases))
	for i := range r.Plan.Cases {
		cases[r.Plan.Cases[i].ID] = &r.Plan.Cases[i]
	}
	return cases
}

// keep adds a receipt, less the manifests that others share with it.
func (r *Report) keep(run *receipt.Receipt) error {
	whole, err := value.ParseWrapped(run.Bytes(), wrapping)
	if err != nil {
		return err
	}
	root := run.ManifestDigest.String()
	if r.trees[root].IsZero() {
		r.trees[root] = run.Manifests
	}
	if r.trees[root].Equal(run.Manifests) {
		whole = whole.With("manifests", value.Value{})
	}
	r.receipts[run.Digest] = whole
	return nil
}

// Receipts lists the digests of those that the report holds, in order.
func (r *Report) Receipts() []value.Digest {
	return slices.SortedFunc(maps.Keys(r.receipts), func(a, b value.Digest) int { return slices.Compare(a[:], b[:]) })
}

// Receipt returns one as its run left it.
func (r *Report) Receipt(digest value.Digest) (*receipt.Receipt, error) {
	whole := r.receipts[digest]
	if whole.Kind() != value.KindObject {
		return nil, fmt.Errorf("the report holds no receipt %s", digest)
	}
	if whole.Get("manifests").IsZero() {
		whole = whole.With("manifests", r.trees[whole.Get("manifestDigest").TextOrEmpty()])
	}
	return receipt.Parse(digest.String(), whole.ReadOnlyBytes())
}

// Outputs returns those in a receipt.
func (r *Report) Outputs(digest value.Digest) value.Value { return r.receipts[digest].Get("outputs") }

// FindReceipt returns the one whose digest begins so, with or without "blake3:".
func (r *Report) FindReceipt(prefix string) (*receipt.Receipt, error) {
	found := slices.DeleteFunc(r.Receipts(), func(d value.Digest) bool {
		return !strings.HasPrefix(d.String(), "blake3:"+strings.TrimPrefix(prefix, "blake3:"))
	})
	if len(found) != 1 {
		return nil, fmt.Errorf("%q begins the digests of %d of the report's receipts, and must name one", prefix, len(found))
	}
	return r.Receipt(found[0])
}

func (r *Report) seal() error {
	text, err := json.Marshal(r)
	if err == nil {
		r.head, err = value.ParseWrapped(text, wrapping)
	}
	r.Digest = r.head.Digest()
	return err
}

// Bytes returns the report's file, which is canonical JSON.
func (r *Report) Bytes() []byte {
	members := []value.Member{{Name: "digest", Value: value.Text(r.Digest.String())}}
	for name, v := range r.head.Members() {
		members = append(members, value.Member{Name: name, Value: v})
	}
	var receipts, trees []value.Member
	for digest, v := range r.receipts {
		receipts = append(receipts, value.Member{Name: digest.String(), Value: v})
	}
	for root, v := range r.trees {
		trees = append(trees, value.Member{Name: root, Value: v})
	}
	return value.Object(append(members, value.Member{Name: "receipts", Value: value.Object(receipts...)},
		value.Member{Name: "manifests", Value: value.Object(trees...)})...).ReadOnlyBytes()
}

// Parse reads a report, however it is spaced and its keys ordered. Nothing in
// it is to be believed before [Report.Verify].
func Parse(name string, text []byte) (*Report, error) {
	whole, err := document.ParseJSON(name, text, wrapping)
	if err != nil {
		return nil, err
	}
	switch contract := whole.Get("contract").TextOrEmpty(); {
	case strings.Contains(contract, ".config."):
		return nil, errors.New(name + ": this is a config; give the report that it led to")
	case contract != reportContract:
		return nil, fmt.Errorf("%s: this is no report that can be read here, since its contract is not %s", name, reportContract)
	}
	r := newReport(nil)
	var head []value.Member
	for key, v := range whole.Members() {
		switch key {
		case "digest":
			r.Digest, _ = value.ParseDigest(v.TextOrEmpty()) // which then fails to verify
		case "manifests":
			r.trees = maps.Collect(v.Members())
		case "receipts":
			for ref, body := range v.Members() {
				digest, _ := value.ParseDigest(ref) // likewise
				r.receipts[digest] = body
			}
		default:
			head = append(head, value.Member{Name: key, Value: v})
		}
	}
	r.head = value.Object(head...)
	if err := json.Unmarshal(r.head.ReadOnlyBytes(), r); err != nil {
		return nil, fmt.Errorf("%s: the report is damaged: %w", name, err)
	}
	return r, nil
}

func newReport(plan *Plan) *Report {
	return &Report{Contract: reportContract, Plan: plan, receipts: map[value.Digest]value.Value{}, trees: map[string]value.Value{}}
}
