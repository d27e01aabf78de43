package chat_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

func TestEditsAndCommandsAskFirst(t *testing.T) {
	t.Parallel()
	first := writes("a.txt", "one")
	first.Text = "I will write it."
	r := newRig(t, steps(first, runs("cat a.txt; echo $MORPHOGEN_AGENT; exit 3"), runs("touch b.txt")))
	r.send("Make a file")
	r.question("Write a.txt?")
	if r.read("a.txt") != "" {
		t.Error("the file was written before the answer")
	}
	if _, err := r.Send(t.Context(), r.tab, chat.Message{Text: "more"}); !errors.Is(err, chat.ErrBusy) {
		t.Errorf("a second message gave %v", err)
	}
	r.answer("Write a.txt?", true, "")
	r.answer("Run cat", true, "")
	r.answer("Run touch", false, "not that")
	tab := r.ends(chat.Done)

	want := []string{
		"> Make a file [turn done]", "said I will write it.", "called Write a.txt done a.txt",
		"called Run cat a.txt; echo $MORPHOGEN_AGENT; exit 3 failed one1 [exit status 3]",
		"called Run touch b.txt failed Rejected: not that", "said Done.",
	}
	r.wantStory(want...)
	wantIn(t, r.lastCall().Results[2].Text, "not that")
	if card := tab.Card(); card.Cost != "$0.0800" || card.Said != "Done." || tab.Label != "Make a file" {
		t.Errorf("the card is %+v, and the label %q", card, tab.Label)
	}
	if cost := r.receipt(tab.Run).Work.Cost; cost != tab.Spent().Cost {
		t.Errorf("the receipt's cost is %v, and the tab's %v", cost, tab.Spent().Cost)
	}
	r.restart()
	r.wantStory(want...)
}

func TestPlanModeChangesNothingUntilItsPlanIsApproved(t *testing.T) {
	t.Parallel()
	plan := func(text string) reply { return calls("propose_plan", `{"plan": "`+text+`"}`) }
	r := newRig(t, modeltest.InOrder(writes("a.txt", "early"), plan("Rewrite it"), plan("Add a.txt"), reply{Text: "Agreed."}, writes("a.txt", "late"), reply{Text: "Built."}))
	r.engine.Extra = []tools.Entry{probe("peek", organism.Read), probe("deploy", organism.Write)}
	r.send("/mode plan")
	r.send("How?")
	turnedDown := r.question("Approve the plan?")
	r.answer("Approve the plan?", false, "smaller")
	r.until("the second plan", func() bool { return r.question("Approve the plan?") != turnedDown })
	if offered := r.lastCall().Tools; slices.Contains(offered, "shell") || slices.Contains(offered, "deploy") || !slices.Contains(offered, "peek") {
		t.Errorf("it was offered %v", offered)
	}
	r.answer("Approve the plan?", true, "")
	r.answer("Write a.txt?", true, "")
	if tab := r.ends(chat.Done); tab.Mode != "default" || tab.Turns != 2 || r.read("a.txt") != "late" {
		t.Errorf("the tab is %+v, and the file %q", tab, r.read("a.txt"))
	}
	wantIn(t, inputsOf(r.lastCall()).Get("message").TextOrEmpty(), "Add a.txt")
}

func probe(name string, effect organism.Effect) tools.Entry {
	return tools.Entry{
		Tool: organism.Tool{Name: name, Effect: effect},
		Execute: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Output: value.Object()}, nil
		},
	}
}

func TestAutoModeAsksForAllButEdits(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps(writes("a.txt", "one"), calls("deploy", `{}`), runs("true")))
	r.engine.Extra = []tools.Entry{probe("deploy", organism.Write)}
	r.send("/mode Auto")
	r.send("Go")
	r.answer("Call deploy?", true, "")
	r.answer("Run true?", true, "")
	if r.ends(chat.Done); r.read("a.txt") != "one" || len(r.events(bus.AgentAsks)) != 2 {
		t.Error(r.story())
	}
}

func TestStop(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply reply
		reach func(*rig)
		want  string
	}{
		"at the model": {reply{Delay: time.Hour}, func(r *rig) { r.until("a call", func() bool { return len(r.model.Calls()) > 0 }) }, ""},
		"at a gate":    {runs("true"), func(r *rig) { r.question("Run") }, "\ncalled Run true stopped"},
		"in a command": {runs("echo begun; sleep 3600"), func(r *rig) {
			r.answer("Run", true, "")
			r.until("its output", func() bool { return len(r.events(bus.ShellOutput)) > 0 })
		}, "\ncalled Run echo begun; sleep 3600 failed the command was ended, since the user stopped it begun"},
		"after a restart": {runs("true"), func(r *rig) { r.question("Run"); r.restart() }, "\ncalled Run true stopped"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, modeltest.InOrder(c.reply, reply{Text: "Yes."}))
			r.send("Go")
			c.reach(r)
			r.send("/stop")
			tab := r.ends(chat.Stopped)
			r.wantStory("> Go [turn stopped]" + c.want)
			if run, _ := r.Store.FindRun(t.Context(), tab.Run); run.Outcome != store.Cancelled || len(tab.Questions) > 0 {
				t.Errorf("the run is %s, and asks %v", run.Outcome, tab.Questions)
			}
			r.say("Still there?")
			wantIn(t, r.lastCall().Text, "cut short")
		})
	}
}

func TestATurnGoesOnAfterARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps(runs("echo x >> log"), calls("ask_user", `{"question": "Which?", "options": ["red", "blue"]}`)))
	r.send("Go")
	r.answer("Run", true, "")
	question := r.question("Which?")
	r.restart()
	paused := r.ends(chat.Paused)
	if err := r.Answer(t.Context(), r.tab, question.ID, true, " "); err == nil {
		t.Error("an empty answer was taken")
	}
	r.answer("Which?", true, "blue")
	if tab := r.ends(chat.Done); tab.Run != paused.Run || len(r.model.Calls()) != 3 || r.read("log") != "x\n" {
		t.Errorf("after %d calls the log is %q, and the tab %+v", len(r.model.Calls()), r.read("log"), tab)
	}
	r.wantStory("> Go [turn done]", "called Run echo x >> log done", "called Ask Which? done blue", "said Done.")
	if err := r.Answer(t.Context(), r.tab, question.ID, true, "red"); err == nil {
		t.Error("a second answer was taken")
	}
}

func TestACommandThatACrashCutShortIsNotRepeated(t *testing.T) {
	t.Parallel()
	dying := newRig(t, steps(runs("echo x | tee log; sleep 3600")))
	dying.send("Go")
	dying.answer("Run", true, "")
	dying.until("its output", func() bool { return len(dying.events(bus.ShellOutput)) > 0 })
	remains := t.TempDir() // the files as a kill would leave them, with no lock held
	must(t, os.CopyFS(remains, os.DirFS(dying.Folder)))

	r := newRigIn(t, remains, new(bus.Bus), steps(runs("false")))
	r.tab = dying.tab
	r.ends(chat.Paused)
	wantIn(t, r.story(), "[turn paused]")
	must(t, r.Resume(t.Context(), r.tab))
	r.ends(chat.Done)
	wantIn(t, r.lastCall().Results[0].Text, "its outcome is unknown")
	wantIn(t, r.story(), "sleep 3600 failed the app ended during this call")
}

func TestProcessesShareTabs(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps(writes("a.txt", "one")))
	other := chattest.Open(t, r.Config)
	r.send("Go")
	question := r.question("Write")
	if _, err := other.Send(t.Context(), r.tab, chat.Message{Text: "Me too"}); !errors.Is(err, chat.ErrBusy) {
		t.Errorf("a second message gave %v", err)
	}
	wantIn(t, fmt.Sprint(other.Stop(t.Context(), r.tab)), "another process")
	must(t, other.Answer(t.Context(), r.tab, question.ID, true, ""))
	r.ends(chat.Done)
	must(t, other.Sync(t.Context()))
	if turns, _ := other.Transcript(t.Context(), r.tab); len(turns) != 1 || turns[0].Status != chat.Done || len(turns[0].Entries) != 2 {
		t.Errorf("the other sees %+v", turns)
	}
}

func TestWithNoModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	r.engine.URL = ""
	if _, err := r.Send(t.Context(), r.tab, chat.Message{Text: "Hello"}); !errors.Is(err, chat.ErrNoModel) || r.Unready("") == nil {
		t.Errorf("a message gave %v", err)
	}
	wantIn(t, r.send("/model").Report, "--model PROVIDER/ID")
	outcome, err := r.Start(t.Context(), chat.Order{Desk: chat.Desk{Morph: "m", ID: "1"}, Prompt: "Build it", Send: true})
	if tab, _ := r.Tab(outcome.Tab); !errors.Is(err, chat.ErrNoModel) || outcome.Stage != "Build it" || tab.Desk == nil {
		t.Errorf("a run gave %+v, %v", outcome, err)
	}
	r.wantStory()
}

func TestAFailedTurnSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(reply{Text: "Half a tho", BreakOff: true}, reply{Text: "Whole."}, modeltest.Failure(401, "the key is wrong")))
	r.say("One")
	r.send("Two")
	wantIn(t, r.ends(chat.Failed).Card().Said, "the key is wrong")
	r.wantStory("> One [turn done]", "said Whole.", "> Two [turn failed]")
}

func TestNoSecretIsKept(t *testing.T) {
	t.Parallel()
	const key = "sk-0123456789abcdefghij"
	r := newRig(t, steps(runs("cat key.txt"), calls("workspace.read", `{"path": "key.txt"}`)))
	r.engine.Keeper = secret.NewKeeper([]string{"OPENAI_API_KEY=" + key})
	r.write("key.txt", key)
	r.write("AGENTS.md", "Use "+key)
	r.send("My key is " + key)
	r.answer("Run", true, "")
	tab := r.ends(chat.Done)
	wantIn(t, r.story(), "called Run cat key.txt done [secret]")
	wantNotIn(t, fmt.Sprint(r.story(), tab, string(r.receipt(tab.Run).Bytes()), r.lastCall().Body, r.events(bus.ShellOutput)), key)
}

func TestImages(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	attachment, err := r.Attach(t.Context(), `C:\shots\one.jpg`, picture.Bytes())
	if must(t, err); attachment.Name != "one.jpg" || attachment.MediaType != "image/png" {
		t.Errorf("got %+v", attachment)
	}
	_, err = r.Send(t.Context(), r.tab, chat.Message{Attachments: []chat.Attachment{attachment}})
	must(t, err)
	r.ends(chat.Done)
	_, err = r.Store.Collect(t.Context(), store.Keep{}, false)
	must(t, err)
	r.say("And its corner?")
	for _, c := range r.model.Calls() {
		if len(c.Files) != 1 || !bytes.Equal(c.Files[0].Data, picture.Bytes()) {
			t.Errorf("call %d has the files %v", c.Index, c.Files)
		}
	}
	for want, data := range map[string][]byte{"no PNG": []byte("<svg/>"), "over the limit": append(picture.Bytes(), make([]byte, chat.MaxAttachmentSize)...)} {
		_, err := r.Attach(t.Context(), "x.png", data)
		wantIn(t, fmt.Sprint(err), want)
	}
}

func TestALongConversationKeepsWorking(t *testing.T) {
	t.Parallel()
	for name, summary := range map[string]reply{"summed up": {Text: "SUMMARY"}, "cut": modeltest.Failure(400, "no")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, func(c call) reply {
				if strings.HasPrefix(c.Text, "Summarise") {
					return summary
				}
				return reply{Text: strings.Repeat("word ", 100)}
			})
			r.engine.Window = 4096
			for i := range 20 {
				r.say(fmt.Sprintf("<%d> %s", i, strings.Repeat("text ", 100)))
				if shown := inputsOf(r.lastCall()); shown.Size() > 4096*3/2 || i > 0 && !strings.Contains(shown.String(), fmt.Sprintf("<%d>", i-1)) {
					t.Fatalf("turn %d was shown %s", i, shown)
				}
			}
			if name == "cut" {
				wantIn(t, r.story(), "could not be summed up")
				return
			}
			wantIn(t, r.lastCall().Text, "SUMMARY")
			var summedUp string
			for _, c := range r.model.Calls() {
				if strings.HasPrefix(c.Text, "Summarise") {
					summedUp += c.Text
				}
			}
			for i := range 20 {
				if n := strings.Count(summedUp+r.lastCall().Text, fmt.Sprintf("<%d>", i)); n != 1 {
					t.Errorf("message %d is accounted for %d times", i, n)
				}
			}
			r.say("/compact")
			r.restart()
			r.say("And now?")
			if got := inputsOf(r.lastCall()).Get("conversation").String(); got != `[{"summary":"SUMMARY"}]` {
				t.Errorf("after /compact it was shown %s", got)
			}
			_, err := r.Send(t.Context(), r.tab, chat.Message{Text: strings.Repeat("x", 10_000)})
			wantIn(t, fmt.Sprint(err), "contextWindow")
		})
	}
}

func TestTheLayerHasItsSay(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps(runs("rm -rf x"), writes("infra/a", "one")))
	r.engine.Layer = func(o *organism.Organism, host *scheduler.Host, _ chat.Session) (*organism.Organism, error) {
		host.Tools[organism.LayerCheck] = func(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
			if request.Data.Get("tool").TextOrEmpty() == "shell" {
				return scheduler.Answer{Output: value.MustParse(`{"decision": "deny", "reason": "No deletes."}`)}, nil
			}
			return scheduler.Answer{Output: value.MustParse(`{"decision": "ask", "reason": "Look twice."}`)}, nil
		}
		layer, err := organism.NewLayer(false)
		return o.Under(layer), err
	}
	r.send("/mode auto")
	r.send("Go")
	r.answer("Write infra/a? Look twice.", true, "")
	r.ends(chat.Done)
	r.wantStory("> Go [turn done]", "called Run rm -rf x failed Denied: No deletes.", "called Write infra/a done infra/a", "said Done.")
}

// BenchmarkTurn is a turn with one read, in a tab whose conversation grows.
func BenchmarkTurn(b *testing.B) {
	r := newRig(b, steps(calls("workspace.list", `{}`)))
	for b.Loop() {
		r.say("List the files")
	}
}
