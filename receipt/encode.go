package receipt

import (
	"bytes"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/organism/value"
)

var scratch = sync.Pool{New: func() any { return new(text) }}

// mostScratch is the largest text whose room is kept for another receipt.
const mostScratch = 1 << 20

// Seal encodes the receipt and sets its digest. A scheduler calls it once.
func (r *Receipt) Seal() {
	room := scratch.Get().(*text) //nolint:forcetypeassert // the pool holds nothing else

	// First the text that is hashed, noting where the two other keys belong.
	t := append((*room)[:0], '{').value("args", r.Args).object("cells")
	for i := range r.Cells {
		t = t.roomy().cell(&r.Cells[i])
	}
	t = t.closed('}').word("contract", Contract)
	digestAt := len(t)
	t = t.key("effects").effects(r.Effects)
	if r.Failure != nil {
		t = t.value("failure", r.Failure.Value().With("path", value.Text(r.Failure.Path)))
	}
	t = t.value("host", r.Host).digest("manifestDigest", &r.ManifestDigest)
	manifestsAt := len(t) - len(",")
	t = t.word("outcome", string(r.Outcome)).value("outputs", r.Outputs).work(&r.Work).closed('}')
	hashed := t.whole()
	r.Digest = value.Sum(hashed)

	digestKey := len(t)
	t = t.digest("digest", &r.Digest)
	manifestsKey := len(t)
	if !r.Manifests.IsZero() {
		t = append(t, ',').key("manifests")
	}
	r.text = bytes.Join([][]byte{
		hashed[:digestAt], t[digestKey:manifestsKey], hashed[digestAt:manifestsAt], t[manifestsKey:], r.Manifests.ReadOnlyBytes(), hashed[manifestsAt:],
	}, nil)
	if cap(t) <= mostScratch {
		*room = t
		scratch.Put(room)
	}
}

// EncodeEffects returns a list of effects as a receipt would hold it.
// [ParseEffects] reads it.
func EncodeEffects(effects []Effect) []byte {
	return make(text, 0, 512).effects(effects).whole()
}

func (t text) work(w *Work) text {
	return t.object("work").
		number("agentCalls", w.AgentCalls).
		cost("costUsd", w.Cost).
		number("steps", w.Steps).
		count("tokens", int(w.Tokens)).
		number("units", w.Units).
		closed('}')
}

func (t text) cell(c *Cell) text {
	t = t.object(c.Path)
	details := c.Details
	if details != nil {
		t = t.failure("failure", details.Failure).count("items", details.Items).value("outputDigests", details.OutputDigests)
	}
	if slices.ContainsFunc(c.Outputs, func(m value.Member) bool { return !m.Value.IsZero() }) {
		t = append(value.AppendObject(t.key("outputs"), c.Outputs), ',')
	}
	if details != nil {
		t = t.count("rounds", details.Rounds).value("shadowOut", details.ShadowOut)
	}
	return t.word("status", string(c.Status)).number("work", c.Work).closed('}')
}

func (t text) effects(effects []Effect) text {
	t = append(t, '[')
	for i := range effects {
		t = t.roomy().effect(&effects[i])
	}
	return t.closed(']')
}

func (t text) effect(e *Effect) text {
	refusal := e.Refusal
	if refusal == nil {
		refusal = new(Refusal)
	}
	return append(t, '{').
		count("attempt", e.Attempt).
		string("budget", refusal.Budget).
		string("by", e.By).
		count("call", e.Call).
		value("calls", e.Calls).
		flag("confirm", e.Confirm).
		failure("error", e.Error).
		string("executor", e.Executor).
		string("kind", string(e.Kind)).
		flag("layer", e.Layer).
		string("limit", refusal.Limit).
		value("lost", refusal.Lost).
		string("note", e.Note).
		value("output", e.Output).
		digest("outputDigest", &e.OutputDigest).
		string("path", e.Path).
		value("raw", e.Raw).
		value("request", e.Request).
		digest("requestDigest", &e.RequestDigest).
		flag("sent", e.Sent).
		value("spent", refusal.Spent).
		string("status", string(e.Status)).
		count("turn", e.Turn).
		flag("unused", e.Unused).
		usage(e.Usage).
		closed('}')
}

func (t text) usage(u *Usage) text {
	if u == nil {
		return t
	}
	return t.object("usage").
		count("cacheRead", int(u.CacheRead)).
		count("cacheWrite", int(u.CacheWrite)).
		cost("costUsd", u.Cost).
		string("model", u.Model).
		number("tokensIn", u.TokensIn).
		number("tokensOut", u.TokensOut).
		flag("unknown", u.Unknown).
		closed('}')
}
