package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file is what a turn is told of those before it.

const (
	// bytesPerToken errs on the safe side for code and for JSON.
	bytesPerToken = 3
	// A view leaves a quarter of the window to the system text, the tools and the reply.
	viewShare = 0.75
	// A conversation leaves most of a view to the turn's own work.
	conversationShare = 0.4

	rememberedSteps = 30
	rememberedFiles = 4
)

func (m Model) viewBytes() int { return int(viewShare * bytesPerToken * float64(m.Window)) }

// A memory is the conversation since its last summary.
type memory struct {
	exchanges []chat.Exchange // that summary first, if there is one
	files     []Attachment
	last      *Turn // of the last exchange
}

// remember leaves out the current turn, and keeps each exchange within most bytes.
func remember(turns []*Turn, current *Turn, most int) (m memory) {
	var summary Summary
	for _, turn := range turns {
		summary = *cmp.Or(turn.Summary, &summary)
	}
	if summary.Text != "" {
		m.exchanges = append(m.exchanges, chat.Exchange{Summary: bothEnds(summary.Text, most)})
	}
	for _, turn := range turns {
		if turn.Number > summary.Through && turn.Kind != chat.Compaction && turn != current {
			m.exchanges, m.files, m.last = append(m.exchanges, exchangeOf(turn, most)), append(m.files, turn.Attachments...), turn
			if turn.Status == Failed { // a model that takes no images would fail every later turn
				m.files = nil
			}
		}
	}
	return m
}

func exchangeOf(turn *Turn, most int) chat.Exchange {
	var steps, said []string
	for _, entry := range turn.Entries {
		switch call := entry.Call; {
		case entry.Kind == Said && entry.Text != "":
			said = append(said, entry.Text)
		case entry.Kind == Reviewed && entry.Verdict != nil:
			said = append(said, strings.Join(append([]string{"The reviewer says " + entry.Verdict.Verdict + ". " + entry.Text}, entry.Verdict.Findings...), "\n- "))
		case call.Tool == chat.ProposePlan && call.Status != Done:
			said = append(said, "I proposed this plan, which was not approved:\n"+call.Inputs.Get("plan").TextOrEmpty()+"\n"+call.Output)
		case call.Tool == chat.AskUser || call.Status == Failed:
			steps = append(steps, fmt.Sprintf("%s (%s: %s)", entry.Text, call.Status, brief(call.Output, 300)))
		case entry.Kind == Called:
			steps = append(steps, fmt.Sprintf("%s (%s)", entry.Text, call.Status))
		}
	}
	if turn.Error != "" {
		said = append(said, fmt.Sprintf("[This turn was cut short: %s]", brief(turn.Error, 300)))
	}
	user := []string{turn.Message}
	for _, attachment := range turn.Attachments {
		user = append(user, "[Attached: "+attachment.Name+"]")
	}
	steps = steps[max(0, len(steps)-rememberedSteps):]
	for sizeOf(steps) > most/4 {
		steps = steps[1:]
	}
	return chat.Exchange{User: bothEnds(strings.Join(user, "\n"), most/3), Steps: steps, Reply: bothEnds(strings.Join(said, "\n\n"), most/3)}
}

// newest returns as many of the latest exchanges as fit, after the summary if that does too.
func newest(exchanges []chat.Exchange, room int) []chat.Exchange {
	var kept []chat.Exchange
	if len(exchanges) > 0 && exchanges[0].Summary != "" && sizeOf(exchanges[0]) < room {
		kept, exchanges, room = exchanges[:1:1], exchanges[1:], room-sizeOf(exchanges[0])
	}
	start := len(exchanges)
	for ; start > 0; start-- {
		if room -= sizeOf(exchanges[start-1]) + len(","); room < 0 {
			break
		}
	}
	return append(kept, exchanges[start:]...)
}

// recollect gives the work its conversation, which it first has summed up if that is too long.
func (r *runner) recollect(w *work) (err error) {
	view := r.model.viewBytes()
	room := int(conversationShare * float64(view))
	var m memory
	recall := func() {
		var turns []*Turn
		if turns, err = r.chat.turnsOf(r.ctx, r.tab); err == nil {
			m = remember(turns, r.turn, room/2)
		}
	}
	if r.locked(recall); err != nil {
		return err
	}
	whole := newest(m.exchanges, view*9/10)
	if r.turn.Kind == chat.Compaction {
		w.args.Conversation = whole
		return nil
	}
	if sizeOf(m.exchanges) > room && len(whole) > 1 {
		if failure := r.compact(whole[:len(whole)-1], m.last.Number-1); failure == nil {
			r.locked(recall)
		} else if r.ctx.Err() == nil {
			r.locked(func() {
				r.remark("the oldest turns are left out, since they could not be summed up: " + failure.Error())
			})
		}
	}
	w.args.Conversation = newest(m.exchanges, min(room, view*4/5-sizeOf(w.args.Briefing)-sizeOf(w.args.Message)))
	for _, attachment := range m.files[max(0, len(m.files)-rememberedFiles):] {
		if file, err := attachment.file(); err == nil && !slices.ContainsFunc(w.args.Files, file.Equal) {
			w.args.Files = append(w.args.Files, file)
		}
	}
	return cmp.Or(err, context.Cause(r.ctx))
}

// compact sums up the turns up to one, in a run of its own.
func (r *runner) compact(older []chat.Exchange, through int) error {
	o, err := chat.Shape{Kind: chat.Compaction}.Load()
	if err != nil {
		return err
	}
	args, err := chat.Args{Conversation: older}.For(o)
	if err != nil {
		return err
	}
	host, err := r.staff(o)
	if err != nil {
		return err
	}
	host.Answered = func(request *scheduler.Request, answer scheduler.Answer) {
		r.locked(func() { r.charge(request, answer, host.Prices) })
	}
	journal, err := r.crew.Start(r.ctx)
	if err != nil {
		return err
	}
	result, err := r.crew.Drive(r.ctx, o, host, args, journal)
	switch {
	case err != nil:
		return err
	case result.Failure != nil:
		return errors.New(result.Failure.Message)
	case result.Outcome != receipt.Complete:
		return errors.Join(errors.New("it was interrupted"), r.chat.abandon(context.WithoutCancel(r.ctx), journal.ID()))
	}
	r.locked(func() { r.summarised(result.Outputs.Get("reply").TextOrEmpty(), through, journal.ID()) })
	return nil
}

// summarised lets a summary stand for the turns up to one.
func (r *runner) summarised(text string, through int, run string) {
	turns, _ := r.chat.turnsOf(context.WithoutCancel(r.ctx), r.tab) // they were read for the summary
	tokens := func() int64 {
		return int64(sizeOf(remember(turns, r.turn, r.model.viewBytes()).exchanges) / bytesPerToken)
	}
	before := tokens()
	r.turn.Summary = &Summary{text, through}
	r.add(Entry{Kind: Compacted, Text: text, Run: run})
	r.filled(tokens())
	r.publish(bus.CompactionDone, bus.Facts{Before: before, After: tokens()})
}
