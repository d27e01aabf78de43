package receipt

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

var scratch = sync.Pool{New: func() any { return new(encoder) }}

// Seal encodes the receipt and sets its digest. A scheduler calls it once.
func (r *Receipt) Seal() {
	e := scratch.Get().(*encoder) //nolint:forcetypeassert // the pool holds nothing else
	defer e.release()

	// First the text that is hashed, noting where the two other keys belong.
	e.open("", '{')
	e.value("args", r.Args)
	e.open("cells", '{')
	for i := range r.Cells {
		e.cell(&r.Cells[i])
	}
	e.close('}')
	e.word("contract", Contract)
	digestAt := len(e.text)
	e.effects("effects", r.Effects)
	if r.Failure != nil {
		e.value("failure", r.Failure.Value().With("path", value.Text(r.Failure.Path)))
	}
	e.value("host", r.Host)
	e.digest("manifestDigest", r.ManifestDigest)
	manifestsAt := len(e.text)
	e.word("outcome", string(r.Outcome))
	e.value("outputs", r.Outputs)
	e.open("work", '{')
	e.number("agentCalls", r.Work.AgentCalls)
	if r.Work.Cost != 0 {
		e.value("costUsd", r.Work.Cost.Value())
	}
	e.number("steps", r.Work.Steps)
	e.count("tokens", int(r.Work.Tokens))
	e.number("units", r.Work.Units)
	e.close('}')
	e.close('}')
	r.Digest = value.Sum(e.text)

	end := len(e.text)
	e.digest("digest", r.Digest)
	digestEnd := len(e.text)
	if !r.Manifests.IsZero() {
		e.text = e.keyed("manifests")
	}
	text := e.text
	r.text = bytes.Join([][]byte{
		text[:digestAt], text[end:digestEnd], text[digestAt:manifestsAt], text[digestEnd:], r.Manifests.ReadOnlyBytes(), text[manifestsAt:end],
	}, nil)
}

// release keeps the encoder for another receipt, unless it has grown large.
func (e *encoder) release() {
	if e.text = e.text[:0]; cap(e.text) <= 1<<20 {
		scratch.Put(e)
	}
}

// EncodeEffects returns a list of effects as a receipt would hold it.
// [ParseEffects] reads it.
func EncodeEffects(effects []Effect) []byte {
	e := encoder{make([]byte, 0, 512)}
	e.effects("", effects)
	return e.text
}

func (e *encoder) effects(key string, effects []Effect) {
	e.open(key, '[')
	for i := range effects {
		e.effect(&effects[i])
	}
	e.close(']')
}

// cell writes its keys as constants, since a receipt is mostly cells.
func (e *encoder) cell(c *Cell) {
	e.makeRoom()
	e.open(c.Path, '{')
	details := c.Details
	if details != nil {
		e.failure("failure", details.Failure)
		e.count("items", details.Items)
		e.value("outputDigests", details.OutputDigests)
	}
	if slices.ContainsFunc(c.Outputs, func(m value.Member) bool { return !m.Value.IsZero() }) {
		e.text = value.AppendObject(append(e.separated(), `"outputs":`...), c.Outputs)
	}
	if details != nil {
		e.count("rounds", details.Rounds)
		e.value("shadowOut", details.ShadowOut)
	}
	text := append(append(e.separated(), `"status":"`...), c.Status...)
	e.text = append(strconv.AppendInt(append(text, `","work":`...), c.Work, 10), '}')
}

func (e *encoder) effect(effect *Effect) {
	refusal := effect.Refusal
	if refusal == nil {
		refusal = new(Refusal)
	}
	e.makeRoom()
	e.open("", '{')
	e.count("attempt", effect.Attempt)
	e.string("budget", refusal.Budget)
	e.string("by", effect.By)
	e.count("call", effect.Call)
	e.value("calls", effect.Calls)
	e.flag("confirm", effect.Confirm)
	e.failure("error", effect.Error)
	e.string("executor", effect.Executor)
	e.string("kind", string(effect.Kind))
	e.flag("layer", effect.Layer)
	e.string("limit", refusal.Limit)
	e.value("lost", refusal.Lost)
	e.string("note", effect.Note)
	e.value("output", effect.Output)
	e.digest("outputDigest", effect.OutputDigest)
	e.string("path", effect.Path)
	e.value("raw", effect.Raw)
	e.value("request", effect.Request)
	e.digest("requestDigest", effect.RequestDigest)
	e.flag("sent", effect.Sent)
	e.value("spent", refusal.Spent)
	e.string("status", string(effect.Status))
	e.count("turn", effect.Turn)
	e.flag("unused", effect.Unused)
	if usage := effect.Usage; usage != nil {
		e.open("usage", '{')
		e.count("cacheRead", int(usage.CacheRead))
		e.count("cacheWrite", int(usage.CacheWrite))
		if usage.Cost != 0 {
			e.value("costUsd", usage.Cost.Value())
		}
		e.string("model", usage.Model)
		e.number("tokensIn", usage.TokensIn)
		e.number("tokensOut", usage.TokensOut)
		e.flag("unknown", usage.Unknown)
		e.close('}')
	}
	e.close('}')
}

// An encoder writes canonical text, provided that it is given keys in
// canonical order and that neither keys nor words need escapes. Except for
// number and word, its methods write nothing for a zero value.
type encoder struct{ text []byte }

// makeRoom doubles a long text's room, where append would add a quarter at a time.
func (e *encoder) makeRoom() {
	if used := len(e.text); used > MaxInline && cap(e.text)-used < used/16 {
		e.text = slices.Grow(e.text, used)
	}
}

// separated returns the text, with a comma unless a list or object has just opened.
func (e *encoder) separated() []byte {
	if n := len(e.text); n > 0 && e.text[n-1] != '{' && e.text[n-1] != '[' {
		return append(e.text, ',')
	}
	return e.text
}

// keyed returns the text with the start of a member, or with "" of an item.
func (e *encoder) keyed(key string) []byte {
	if key == "" {
		return e.separated()
	}
	return append(append(append(e.separated(), '"'), key...), '"', ':')
}

func (e *encoder) open(key string, bracket byte) { e.text = append(e.keyed(key), bracket) }

func (e *encoder) close(bracket byte) { e.text = append(e.text, bracket) }

func (e *encoder) word(key, word string) {
	e.text = append(append(append(e.keyed(key), '"'), word...), '"')
}

func (e *encoder) number(key string, n int64) { e.text = strconv.AppendInt(e.keyed(key), n, 10) }

func (e *encoder) count(key string, n int) {
	if n != 0 {
		e.number(key, int64(n))
	}
}

func (e *encoder) flag(key string, set bool) {
	if set {
		e.value(key, value.Bool(true))
	}
}

func (e *encoder) string(key, s string) {
	if s != "" {
		e.text = value.AppendText(e.keyed(key), s)
	}
}

func (e *encoder) value(key string, v value.Value) {
	if !v.IsZero() {
		e.text = append(e.keyed(key), v.String()...)
	}
}

func (e *encoder) digest(key string, d value.Digest) {
	if !d.IsZero() {
		e.text = append(d.Append(append(e.keyed(key), '"')), '"')
	}
}

func (e *encoder) failure(key string, f *organism.Failure) {
	if f != nil {
		e.value(key, f.Value())
	}
}
