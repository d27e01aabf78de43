package receipt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// wrapping is how many levels a receipt may put around a value. The deepest are
// the literals of a manifest, which has its own allowance.
const wrapping = 32

// Read reads a receipt file.
func Read(path string) (*Receipt, error) {
	text, err := document.ReadFile(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads a receipt, however it is encoded, spaced and its keys ordered.
// name is for messages.
//
// It refuses only what is no receipt at all. A field that makes no sense reads
// as empty but stays in [Receipt.Bytes], where a replay finds and names it.
func Parse(name string, text []byte) (*Receipt, error) {
	text, err := document.Decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	doc, err := document.ParseJSON(name, text, wrapping)
	if err != nil {
		return nil, err
	}
	if err := checkShape(name, doc); err != nil {
		return nil, err
	}
	r := &Receipt{
		Digest:         digestOf(doc.Get("digest")),
		ManifestDigest: digestOf(doc.Get("manifestDigest")),
		Manifests:      doc.Get("manifests"),
		Host:           doc.Get("host"),
		Args:           doc.Get("args"),
		Outcome:        Outcome(doc.Get("outcome").TextOrEmpty()),
		Outputs:        doc.Get("outputs"),
		Work:           workOf(doc.Get("work")),
		Cells:          make([]Cell, 0, doc.Get("cells").Len()),
		Effects:        make([]Effect, 0, doc.Get("effects").Len()),
		Signatures:     doc.Get(signaturesKey),
		text:           doc.ReadOnlyBytes(),
	}
	if failure := doc.Get("failure"); !failure.IsZero() {
		r.Failure = &Failure{*failureOf(failure), failure.Get("path").TextOrEmpty()}
	}
	for path, cell := range doc.Get("cells").Members() {
		r.Cells = append(r.Cells, cellOf(path, cell))
	}
	for effect := range doc.Get("effects").Items() {
		r.Effects = append(r.Effects, effectOf(effect))
	}
	return r, nil
}

// ErrUnsupported is wrapped by the error for a receipt of another version.
var ErrUnsupported = errors.New("unsupported version")

func checkShape(name string, doc value.Value) error {
	switch contract := doc.Get("contract"); {
	case contract.TextOrEmpty() == Contract:
		var check document.Checker
		check.Require(document.FromValue(name, doc).Root(),
			"args", "cells", "digest", "effects", "host", "manifestDigest", "manifests", "outcome", "outputs", "work")
		return check.Problems.Err()
	case strings.HasPrefix(contract.TextOrEmpty(), "morphogen.run."):
		return fmt.Errorf("%s: %w %s; this build reads %s, so verify it with the program that wrote it",
			name, ErrUnsupported, contract.Excerpt(), Contract)
	}
	return fmt.Errorf("%s: this is not a receipt; name the file that morphogen run wrote, such as run.receipt.json", name)
}

// ParseEffects reads what [EncodeEffects] wrote.
func ParseEffects(text []byte) ([]Effect, error) {
	list, err := value.ParseWrapped(text, wrapping)
	var effects []Effect
	for effect := range list.Items() {
		effects = append(effects, effectOf(effect))
	}
	return effects, err
}

func workOf(v value.Value) Work {
	return Work{intOf(v.Get("steps")), intOf(v.Get("agentCalls")), intOf(v.Get("units")), intOf(v.Get("tokens")), costOf(v)}
}

func costOf(v value.Value) organism.Money {
	cost, _ := v.Get("costUsd").Float()
	return organism.Dollars(max(cost, 0))
}

func cellOf(path string, record value.Value) Cell {
	cell := Cell{Path: path}
	details := func() *Details {
		if cell.Details == nil {
			cell.Details = new(Details)
		}
		return cell.Details
	}
	for key, v := range record.Members() {
		switch key {
		case "status":
			cell.Status = Status(v.TextOrEmpty())
		case "work":
			cell.Work = intOf(v)
		case "outputs":
			for name, output := range v.Members() {
				cell.Outputs = append(cell.Outputs, value.Member{Name: name, Value: output})
			}
		case "failure":
			details().Failure = failureOf(v)
		case "outputDigests":
			details().OutputDigests = v
		case "shadowOut":
			details().ShadowOut = v
		case "rounds":
			details().Rounds = int(intOf(v))
		case "items":
			details().Items = int(intOf(v))
		}
	}
	return cell
}

func effectOf(record value.Value) Effect {
	var e Effect
	for key, v := range record.Members() {
		switch key {
		case "path":
			e.Path = v.TextOrEmpty()
		case "turn":
			e.Turn = int(intOf(v))
		case "attempt":
			e.Attempt = int(intOf(v))
		case "call":
			e.Call = int(intOf(v))
		case "kind":
			e.Kind = Kind(v.TextOrEmpty())
		case "request":
			e.Request = v
		case "requestDigest":
			e.RequestDigest = digestOf(v)
		case "output":
			e.Output = v
		case "outputDigest":
			e.OutputDigest = digestOf(v)
		case "error":
			e.Error = failureOf(v)
		case "note":
			e.Note = v.TextOrEmpty()
		case "executor":
			e.Executor = v.TextOrEmpty()
		case "status":
			e.Status = Status(v.TextOrEmpty())
		case "sent":
			e.Sent, _ = v.Bool()
		case "spent":
			e.Refusal = &Refusal{record.Get("budget").TextOrEmpty(), record.Get("limit").TextOrEmpty(), v, record.Get("lost")}
		case "by":
			e.By = v.TextOrEmpty()
		case "confirm":
			e.Confirm, _ = v.Bool()
		case "layer":
			e.Layer, _ = v.Bool()
		case "calls":
			e.Calls = v
		case "raw":
			e.Raw = v
		case "usage":
			e.Usage = &Usage{
				v.Get("model").TextOrEmpty(), intOf(v.Get("tokensIn")), intOf(v.Get("tokensOut")),
				intOf(v.Get("cacheRead")), intOf(v.Get("cacheWrite")), costOf(v), v.Get("unknown").Equal(value.Bool(true)),
			}
		case "unused":
			e.Unused, _ = v.Bool()
		}
	}
	return e
}

func failureOf(v value.Value) *organism.Failure {
	return &organism.Failure{Code: organism.Code(v.Get("code").TextOrEmpty()), Message: v.Get("message").TextOrEmpty()}
}

func intOf(v value.Value) int64 {
	n, _ := v.Int()
	return n
}

func digestOf(v value.Value) value.Digest {
	digest, _ := value.ParseDigest(v.TextOrEmpty())
	return digest
}
