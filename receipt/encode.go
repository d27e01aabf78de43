package receipt

import (
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Seal encodes the receipt and sets its digest. A scheduler calls it once.
func (r *Receipt) Seal() {
	e := &encoder{make([]byte, 0, r.likelySize())}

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

	e.text = insert(e.text, manifestsAt, `,"manifests":`, r.Manifests.String())
	e.text = insert(e.text, digestAt, `,"digest":`, append(r.Digest.Append(append(make([]byte, 0, 80), '"')), '"'))
	r.text = e.text
}

// insert puts a member among those that are written already.
func insert[T string | []byte](text []byte, at int, key string, v T) []byte {
	if len(v) == 0 {
		return text
	}
	size := len(key) + len(v)
	text = slices.Grow(text, size)[:len(text)+size]
	copy(text[at+size:], text[at:])
	copy(text[at+copy(text[at:], key):], v)
	return text
}

// likelySize is a little over the size of most receipts' text, so that it is
// written in one place. The constants stand for keys, counts and digests.
func (r *Receipt) likelySize() int {
	const ofRun, ofFailure, ofCell, ofOutput, ofEffect, ofDigest, ofUsage = 360, 40, 52, 4, 64, 90, 96
	size := ofRun + r.Args.Size() + r.Host.Size() + r.Manifests.Size() + r.Outputs.Size()
	failure := func(f *organism.Failure) {
		if f != nil {
			size += ofFailure + len(f.Code) + len(f.Message)*9/8
		}
	}
	if r.Failure != nil {
		failure(&r.Failure.Failure)
	}
	for i := range r.Cells {
		c := &r.Cells[i]
		size += ofCell + len(c.Path)
		for i := range c.Outputs {
			size += ofOutput + len(c.Outputs[i].Name) + c.Outputs[i].Value.Size()
		}
		if c.Details != nil {
			size += ofCell + c.Details.OutputDigests.Size()
			failure(c.Details.Failure)
		}
	}
	for i := range r.Effects {
		e := &r.Effects[i]
		size += ofEffect + len(e.Path) + len(e.Executor) + len(e.Note) + e.Output.Size() + e.Calls.Size() + e.Raw.Size() + max(e.Request.Size(), ofDigest)
		if failure(e.Error); e.Usage != nil || !e.OutputDigest.IsZero() {
			size += ofUsage
		}
	}
	return size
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

func (e *encoder) cell(c *Cell) {
	details := c.Details
	if details == nil {
		details = new(Details)
	}
	e.open(c.Path, '{')
	e.failure("failure", details.Failure)
	e.count("items", details.Items)
	e.value("outputDigests", details.OutputDigests)
	if slices.ContainsFunc(c.Outputs, func(m value.Member) bool { return !m.Value.IsZero() }) {
		e.key("outputs")
		e.text = value.AppendObject(e.text, c.Outputs)
	}
	e.count("rounds", details.Rounds)
	e.value("shadowOut", details.ShadowOut)
	e.word("status", string(c.Status))
	e.number("work", c.Work)
	e.close('}')
}

func (e *encoder) effect(effect *Effect) {
	refusal := effect.Refusal
	if refusal == nil {
		refusal = new(Refusal)
	}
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

// key starts a member, or with "" an item.
func (e *encoder) key(key string) {
	text := e.text
	if n := len(text); n > 0 && text[n-1] != '{' && text[n-1] != '[' {
		text = append(text, ',')
	}
	if key != "" {
		text = append(append(append(text, '"'), key...), '"', ':')
	}
	e.text = text
}

func (e *encoder) open(key string, bracket byte) {
	e.key(key)
	e.text = append(e.text, bracket)
}

func (e *encoder) close(bracket byte) { e.text = append(e.text, bracket) }

func (e *encoder) word(key, word string) {
	e.key(key)
	e.text = append(append(append(e.text, '"'), word...), '"')
}

func (e *encoder) number(key string, n int64) {
	e.key(key)
	e.text = strconv.AppendInt(e.text, n, 10)
}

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
		e.key(key)
		e.text = value.AppendText(e.text, s)
	}
}

func (e *encoder) value(key string, v value.Value) {
	if !v.IsZero() {
		e.key(key)
		e.text = append(e.text, v.String()...)
	}
}

func (e *encoder) digest(key string, d value.Digest) {
	if !d.IsZero() {
		e.key(key)
		e.text = append(d.Append(append(e.text, '"')), '"')
	}
}

func (e *encoder) failure(key string, f *organism.Failure) {
	if f != nil {
		e.value(key, f.Value())
	}
}
