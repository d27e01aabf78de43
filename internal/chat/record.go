package chat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file turns what a run does into its turn's entries, and into events. It
// decides nothing. But for record and locked, all of it runs under the chat's lock.

const (
	maxOutput   = 4000 // characters of a tool's result in a transcript
	keptReviews = 10
)

// record hooks the runner into a host that is otherwise complete.
func (r *runner) record(host *scheduler.Host) {
	model, prices := host.Model, host.Prices
	host.Model = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
		r.locked(func() { r.thinking(request) })
		request = new(*request)
		if chat.SeatOf(request.Path).Reviewer || r.turn.Kind == chat.Compaction { // whose answers are shown whole
			request.Stream = nil
		} else {
			request.Stream = func(text string) { r.locked(func() { r.stream(request, text) }) }
		}
		answer, err := model(ctx, request)
		if err != nil && r.ctx.Err() != nil && answer.Usage != nil { // given up, and so never answered
			r.locked(func() { r.spent(answer.Executor, view.Spend{Calls: 1, Unknown: 1}) })
		}
		return answer, err
	}
	for name, execute := range host.Tools {
		host.Tools[name] = func(ctx context.Context, request *scheduler.Request) (scheduler.Answer, error) {
			if isShown(request) {
				r.locked(func() { r.calling(request) })
				request = new(*request)
				request.Stream = func(text string) { r.locked(func() { r.stream(request, text) }) }
			}
			return execute(ctx, request)
		}
	}
	host.Waiting = func(request *scheduler.Request) {
		if request.Kind == receipt.KindConfirm && r.ctx.Err() == nil {
			r.locked(func() { r.asking(request) })
		}
	}
	host.Answered = func(request *scheduler.Request, answer scheduler.Answer) {
		r.locked(func() { r.answered(request, answer, prices) })
	}
	recalled := host.Recalled
	host.Recalled = func(request *scheduler.Request, answer scheduler.Answer) {
		r.locked(func() { // an answer that was given while no process drove the run
			if i := r.find(request); i >= 0 && request.Kind == receipt.KindTool && isShown(request) && r.turn.Entries[i].Call.Status == Working {
				r.called(request, answer)
			}
		})
		if recalled != nil {
			recalled(request, answer)
		}
	}
	host.Trace = func(e scheduler.Event) {
		if seat := chat.SeatOf(e.Path); seat.Worker > 0 && e.Cell.Kind == organism.KindAgent && (e.Status == receipt.StatusCommitted || e.Failure != nil) {
			r.locked(func() { r.workerEnded(seat, e.Failure) })
		}
	}
}

func (r *runner) locked(do func()) {
	r.chat.mu.Lock()
	defer r.chat.mu.Unlock()
	do()
}

// isShown reports whether a tool's request is a model's call.
func isShown(request *scheduler.Request) bool { return !request.Layer && request.Call > 0 }

func (r *runner) publish(kind bus.Kind, facts bus.Facts) {
	r.chat.publish(r.chat.tabs[r.tab], kind, facts)
}

// save keeps the turn and some of its entries, and edits the tab if this is still its latest turn.
func (r *runner) save(edit func(*Tab), entries ...int) {
	parts := []part{partOf(r.turn.key(), r.turn)}
	for _, i := range entries {
		entry := &r.turn.Entries[i]
		entry.Revision++
		parts = append(parts, partOf(entry.ID, entry))
	}
	apply := func(tab *Tab) error {
		if edit != nil && tab.Turns == r.turn.Number {
			edit(tab)
		}
		return nil
	}
	if _, err := r.chat.change(context.WithoutCancel(r.chat.life), r.tab, apply, parts...); err != nil && !r.unsaved {
		r.unsaved = true
		r.publish(bus.Error, bus.Facts{Error: "the transcript could not be kept: " + err.Error()})
	}
}

func (r *runner) add(entry Entry) int {
	i := len(r.turn.Entries)
	entry.ID = r.turn.entryID(i)
	r.turn.Entries = append(r.turn.Entries, entry)
	r.save(nil, i) // so that the stored entries have no gap
	return i
}

func (r *runner) remark(text string) {
	text = r.crew.Secrets().Blank(clip(text, 1000))
	if slices.ContainsFunc(r.turn.Entries, func(e Entry) bool { return e.Kind == Noted && e.Text == text }) { // before a restart
		return
	}
	r.add(Entry{Kind: Noted, Text: text})
	r.publish(bus.Notice, bus.Facts{Text: text})
}

// effectOf names the entry that a request belongs to, with its retries, check and gate.
func effectOf(request *scheduler.Request) string {
	return receipt.EffectID{Path: request.Path, Turn: request.Turn, Call: request.Call}.String()
}

func (r *runner) find(request *scheduler.Request) int {
	effect := effectOf(request)
	for i := range slices.Backward(r.turn.Entries) {
		if r.turn.Entries[i].Effect == effect {
			return i
		}
	}
	return -1
}

func (r *runner) entryFor(request *scheduler.Request, kind EntryKind) int {
	if i := r.find(request); i >= 0 {
		return i
	}
	var by []string
	seat := chat.SeatOf(request.Path)
	switch workers := r.workers(); {
	case seat.Reviewer:
		by = append(by, "Reviewer")
	case seat.Worker > 0 && seat.Worker <= len(workers):
		by = append(by, workers[seat.Worker-1].Title)
	case seat.Round > 0:
		by = append(by, "Coder")
	}
	if seat.Round > 0 {
		by = append(by, fmt.Sprint("round ", seat.Round))
	}
	return r.add(Entry{Kind: kind, By: strings.Join(by, ", "), Effect: effectOf(request)})
}

// callFor returns the entry of a call, which it fills in.
func (r *runner) callFor(request *scheduler.Request, tool string, inputs value.Value) (int, *Entry) {
	i := r.entryFor(request, Called)
	entry := &r.turn.Entries[i]
	entry.Call.Tool, entry.Call.Inputs = tool, inputs.With("tree", value.Value{})
	entry.Text = subjectOf(entry.Call)
	return i, entry
}

func (r *runner) thinking(request *scheduler.Request) {
	if i := r.find(request); i >= 0 && r.turn.Entries[i].Kind == Said { // an attempt that came to nothing
		r.turn.Entries[i].Text = ""
		delete(r.streams, i)
		r.save(nil, i)
	}
	seat := chat.SeatOf(request.Path)
	if seat.Round > r.chat.tabs[r.tab].Round {
		r.save(func(tab *Tab) { tab.Round, tab.Workers = seat.Round, r.workers() })
		r.publish(bus.GoalRound, bus.Facts{Iteration: seat.Round, State: string(Working)})
	}
	if worker, ok := r.workerAt(seat); ok && worker.State == "" {
		r.save(func(tab *Tab) { tab.Workers[seat.Worker-1].State = Working })
		r.publish(bus.AgentStart, bus.Facts{Title: worker.Title, Task: worker.Task, State: string(Working)})
	}
}

func (r *runner) workerAt(seat chat.Seat) (Worker, bool) {
	tab := r.chat.tabs[r.tab]
	if seat.Worker == 0 || seat.Worker > len(tab.Workers) || seat.Round != tab.Round {
		return Worker{}, false
	}
	return tab.Workers[seat.Worker-1], true
}

func (r *runner) workerEnded(seat chat.Seat, failure *organism.Failure) {
	worker, ok := r.workerAt(seat)
	if !ok || worker.State == Done || worker.State == Failed { // as a resumed run reports it again
		return
	}
	kind, state, problem := bus.AgentDone, Done, ""
	if failure != nil {
		kind, state, problem = bus.AgentFailed, Failed, failure.Message
		r.add(Entry{Kind: Noted, By: worker.Title, Text: "Failed: " + problem})
	}
	r.save(func(tab *Tab) { tab.Workers[seat.Worker-1].State = state })
	r.publish(kind, bus.Facts{Title: worker.Title, Task: worker.Task, State: string(state), Error: problem})
}

// stream adds to a model's text or a command's output. It is stored only once it is whole.
func (r *runner) stream(request *scheduler.Request, text string) {
	i := r.entryFor(request, Said)
	if r.streams[i] == nil {
		r.streams[i] = new(strings.Builder)
	}
	r.streams[i].WriteString(text)
	entry, whole := &r.turn.Entries[i], r.streams[i].String()
	if entry.Revision++; request.Kind == receipt.KindModel {
		entry.Text = whole
		r.publish(bus.TextDelta, bus.Facts{Text: text})
	} else {
		entry.Call.Output = valid(whole[max(0, len(whole)-maxOutput):])
		r.publish(bus.ShellOutput, bus.Facts{Text: valid(text)})
	}
	r.publish(bus.TabChanged, bus.Facts{})
}

func (r *runner) answered(request *scheduler.Request, answer scheduler.Answer, prices receipt.Prices) {
	switch {
	case request.Kind == receipt.KindModel:
		r.replied(request, answer, prices)
	case request.Kind == receipt.KindConfirm:
		r.decided(request, answer)
	case request.Kind != receipt.KindTool:
	case isShown(request):
		r.called(request, answer)
	case request.Tool.Name == organism.LayerCheck && answer.Output.Get("decision").TextOrEmpty() == organism.CallDenied:
		i, _ := r.callFor(request, request.Data.Get("tool").TextOrEmpty(), request.Data.Get("inputs"))
		r.settle(i, Failed, "Denied: "+answer.Output.Get("reason").TextOrEmpty())
	case request.Tool.Name == chat.Changes && chat.SeatOf(request.Path).Round > 0:
		r.publish(bus.ReviewStart, bus.Facts{State: string(Working)})
	}
}

func (r *runner) spent(model string, spend view.Spend) {
	r.turn.Spend = sum(r.turn.Spend, spend)
	r.save(func(tab *Tab) {
		if tab.Usage == nil {
			tab.Usage = map[string]view.Spend{}
		}
		tab.Usage[model] = sum(tab.Usage[model], spend)
	})
}

func (r *runner) charge(request *scheduler.Request, answer scheduler.Answer, prices receipt.Prices) {
	if effect := request.Record(answer); view.Spends(&effect) {
		var spend view.Spend
		spend.Add(&effect, prices)
		r.spent(cmp.Or(answer.Executor, r.model.Name), spend)
	}
}

func (r *runner) replied(request *scheduler.Request, answer scheduler.Answer, prices receipt.Prices) {
	r.charge(request, answer, prices)
	r.publish(bus.Step, bus.Facts{Steps: r.turn.Spend.Calls, Tokens: answer.Usage.Tokens(), Cost: r.turn.Cost()})
	seat := chat.SeatOf(request.Path)
	switch text, isText := answer.Output.Text(); {
	case r.turn.Kind == chat.Compaction:
		return
	case seat.Reviewer:
		if !answer.Output.IsZero() && request.Accepts(answer.Output) == nil {
			r.reviewed(request, answer.Output, seat.Round)
		}
		return
	case isText:
		i := r.entryFor(request, Said)
		r.turn.Entries[i].Text = text
	}
	if i := r.find(request); i >= 0 {
		delete(r.streams, i)
		r.save(func(tab *Tab) { tab.Said = cmp.Or(brief(r.turn.Entries[i].Text, 200), tab.Said) }, i)
	}
	if usage := answer.Usage; seat.Worker == 0 && usage != nil && !usage.Unknown {
		r.filled(usage.Tokens())
	}
}

// filled notes how much of its window the conversation now takes.
func (r *runner) filled(tokens int64) {
	before, now := r.chat.tabs[r.tab].Context, Context{tokens, r.model.Window}
	r.save(func(tab *Tab) { tab.Context = now })
	facts := bus.Facts{Percent: now.Percent(), Tokens: tokens, Window: now.Window}
	if r.publish(bus.ContextStatus, facts); now.Percent()/10 > before.Percent()/10 {
		r.publish(bus.ContextChanged, facts)
	}
}

func (r *runner) reviewed(request *scheduler.Request, answer value.Value, round int) {
	verdict, _ := value.To[chat.Verdict](answer) // it has met its schema
	i := r.entryFor(request, Reviewed)
	r.turn.Entries[i].Verdict, r.turn.Entries[i].Text = &verdict, verdict.Reason
	r.save(func(tab *Tab) {
		review := Review{chat.Verdict{Verdict: verdict.Verdict, Reason: verdict.Reason}, tab.ID, r.turn.Run, round, time.Now()}
		tab.Reviews = append(tab.Reviews[max(0, len(tab.Reviews)+1-keptReviews):], review)
		tab.Said = brief(verdict.Verdict+": "+verdict.Reason, 200)
	}, i)
	r.publish(bus.ReviewDone, bus.Facts{Verdict: verdict.Verdict, Reason: verdict.Reason, Iteration: round, State: string(Done)})
}

func (r *runner) asking(request *scheduler.Request) {
	i, entry := r.callFor(request, request.Tool.Name, request.Data)
	askedBefore := entry.Call.Status == Asking // by the process that began the run
	entry.Call.Status, entry.Call.Reason = Asking, request.Reason
	gate := request.Record(scheduler.Answer{Output: value.Text(organism.Reject)})
	entry.Call.Gate, _ = value.Parse(receipt.EncodeEffects([]receipt.Effect{gate})) // without it, Answer says how else to answer
	r.saveQuestions(i, request.String())
	if askedBefore {
		return
	}
	if r.publish(bus.AgentAsks, bus.Facts{Question: questionOf(*entry), Tool: toolname.ForMorphs(entry.Call.Tool)}); entry.Call.Tool == chat.ProposePlan {
		r.publish(bus.PlanProposed, bus.Facts{Text: request.Data.Get("plan").TextOrEmpty()})
	}
}

// saveQuestions keeps an entry that has begun to ask at a gate, or has ceased to.
func (r *runner) saveQuestions(i int, gate string) {
	entry := r.turn.Entries[i]
	r.turn.Status = Working
	if slices.ContainsFunc(r.turn.Entries, func(e Entry) bool { return e.Call.Status == Asking }) {
		r.turn.Status = Asking
	}
	r.save(func(tab *Tab) {
		tab.Questions = slices.DeleteFunc(tab.Questions, func(q Question) bool { return q.ID == entry.ID })
		if tab.Status = r.turn.Status; entry.Call.Status == Asking {
			tab.Questions = append(tab.Questions, Question{entry.ID, questionOf(entry), gate})
		}
	}, i)
}

func (r *runner) decided(request *scheduler.Request, answer scheduler.Answer) {
	i, entry := r.callFor(request, request.Tool.Name, request.Data)
	entry.Call.Status, entry.Call.Note, entry.Call.Reason, entry.Call.Gate = Working, answer.Note, request.Reason, value.Value{}
	r.saveQuestions(i, "")
	action := "execute"
	switch decision := answer.Output.TextOrEmpty(); {
	case decision == "":
		r.settle(i, Stopped, "")
		return
	case decision != organism.Approve:
		if action = "revise"; answer.Note == "" {
			action = "cancel"
		}
		r.settle(i, Failed, strings.TrimSuffix("Rejected: "+answer.Note, ": "))
	}
	if request.Tool.Name == chat.ProposePlan {
		r.publish(bus.PlanReviewed, bus.Facts{Action: action})
	}
}

func (r *runner) calling(request *scheduler.Request) {
	i, entry := r.callFor(request, request.Tool.Name, request.Data)
	entry.Call.Status = Working
	seat, tool := chat.SeatOf(request.Path), toolname.ForMorphs(request.Tool.Name)
	worker, isWorker := r.workerAt(seat)
	r.save(func(tab *Tab) {
		if isWorker {
			tab.Workers[seat.Worker-1].Tool = tool
			tab.Workers[seat.Worker-1].Steps++
		}
	}, i)
	if r.publish(bus.ToolCall, bus.Facts{Tool: tool, Summary: entry.Text}); isWorker {
		r.publish(bus.AgentStep, bus.Facts{Title: worker.Title, Tool: tool, State: string(Working), Detail: entry.Text})
	}
}

func (r *runner) called(request *scheduler.Request, answer scheduler.Answer) {
	i, _ := r.callFor(request, request.Tool.Name, request.Data)
	switch status, _ := answer.Output.Get("status").Int(); {
	case answer.Status != "":
		r.settle(i, Stopped, "")
	case answer.Error != nil:
		r.settle(i, Failed, answer.Error.Message)
	case request.Tool.Name == shell.Name && status != 0:
		r.settle(i, Failed, fmt.Sprintf("%s\n[exit status %d]", answer.Output.Get("output").TextOrEmpty(), status))
	default:
		path := editedBy(request)
		if path != "" && !slices.Contains(r.turn.Files, path) {
			r.turn.Files = append(slices.Clip(r.turn.Files), path)
		}
		if r.settle(i, Done, outputOf(answer.Output)); path != "" {
			r.publish(bus.FileEdited, bus.Facts{Paths: []string{path}, Count: 1})
		}
	}
}

func (r *runner) settle(i int, status Status, output string) {
	entry := &r.turn.Entries[i]
	entry.Call.Status, entry.Call.Output = status, bothEnds(strings.TrimSpace(output), maxOutput)
	delete(r.streams, i)
	r.save(nil, i)
	r.publish(bus.ToolDone, bus.Facts{Tool: toolname.ForMorphs(entry.Call.Tool), OK: status == Done, Summary: entry.Text})
}
