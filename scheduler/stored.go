package scheduler

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// This file runs the cells that use the store.

// askStore is ask for effects whose errors simply fail the cell.
func (m *Machine) askStore(at place, r *Request, then func(value.Value)) {
	m.ask(at, r, onAnswer(func(a *Answer) {
		if a.Error != nil {
			m.fail(at, a.Error)
		} else {
			then(a.Output)
		}
	}))
}

func refBody(ref string) value.Value { return value.Object(member("ref", value.Text(ref))) }

func (r *Request) ref() string { return r.Body.Get("ref").TextOrEmpty() }

func notStored(ref string) *organism.Failure {
	return organism.Failf(organism.InputMissing, "the store has no value %s; add it with morphogen store put", ref)
}

// checkRefs commits an input or const cell once the store is known to hold
// each of its refs, from the given port on.
func (m *Machine) checkRefs(at place, from int) {
	ports, outputs := at.cell().Outputs, at.outputs()
	for i := from; i < len(ports); i++ {
		if ports[i].Type != organism.Ref || !value.IsRef(outputs[i].Value.TextOrEmpty()) {
			continue
		}
		ref := outputs[i].Value.TextOrEmpty()
		r := &Request{EffectID: receipt.EffectID{Call: i}, Kind: receipt.KindHas, Body: refBody(ref)}
		m.askStore(at, r, func(has value.Value) {
			if has.Equal(value.Bool(true)) {
				m.checkRefs(at, i+1)
			} else {
				m.fail(at, notStored(ref))
			}
		})
		return
	}
	m.commit(at)
}

func (m *Machine) runStore(at place, data value.Value) {
	if !m.spend(at, 0, int64(data.Size())) {
		return
	}
	ref := data.Digest().String()
	m.askStore(at, &Request{Kind: receipt.KindStore, Body: refBody(ref), Data: data}, func(value.Value) {
		at.emit("ref", value.Text(ref))
		m.commit(at)
	})
}

func (m *Machine) runLoad(at place, ref string) {
	m.askStore(at, &Request{Kind: receipt.KindLoad, Body: refBody(ref)}, func(data value.Value) {
		switch {
		case data.IsZero():
			m.fail(at, notStored(ref))
		case !data.Matches(ref):
			m.fail(at, organism.Failf(organism.DigestMismatch, "the value that is stored as %s has another digest", ref))
		default:
			m.charge(at, int64(data.Size()))
			at.emit("data", data)
			m.commit(at)
		}
	})
}

func (m *Machine) runSlot(at place, key, data value.Value) {
	slot := at.cell().Slot
	if !key.IsZero() && key.TextOrEmpty() == "" {
		m.fail(at, organism.Failf(organism.TypeMismatch, `input "key": the text is empty`))
		return
	}
	body := value.Object(member("key", key), member("slot", value.Text(slot.Name)))
	commit := func(data value.Value) {
		at.emit("data", data)
		m.commit(at)
	}
	if slot.Write {
		if m.spend(at, 0, int64(data.Size())) {
			body = body.With("ref", value.Text(data.Digest().String()))
			m.askStore(at, &Request{Kind: receipt.KindSlotWrite, Body: body, Data: data}, func(value.Value) { commit(data) })
		}
		return
	}
	m.askStore(at, &Request{Kind: receipt.KindSlotRead, Body: body}, func(current value.Value) {
		switch {
		case !current.IsZero():
			commit(current)
		case !slot.Default.IsZero():
			commit(slot.Default)
		default:
			m.fail(at, organism.Failf(organism.InputMissing, "the slot %q has no value; give the cell a default", slot.Name))
		}
	})
}
