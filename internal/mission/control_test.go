package mission

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// question returns the request of a gate that shows some lines.
func question(t *testing.T, lines int) (gate *scheduler.Request) {
	o, err := morphogen.Parse(fmt.Appendf(nil, `{"cells": [{"id": "ask", "kind": "gate", "prompt": "Well?",
		"inputs": {"text": "text"}, "with": {"text": {"value": "%s"}}, "output": {"kind": "choice", "labels": ["approve", "revise", "abort"]}}]}`,
		strings.Repeat(`line\n`, lines)))
	if err == nil {
		_, err = morphogen.Run(t.Context(), o, value.Object(), scheduler.Host{Waiting: func(r *scheduler.Request) { gate = r }})
	}
	if err != nil {
		t.Fatal(err)
	}
	return gate
}

// An operator sits at mission control, and sees a picture after each event.
type operator struct {
	*testing.T
	*control
	waits   *scheduler.Request
	decided []string
	refusal error
}

func operate(t *testing.T, do func(*operator)) {
	synctest.Test(t, func(t *testing.T) {
		o := &operator{T: t}
		look := func() moment { return moment{State: board.NoRun(), question: o.waits} }
		o.control = &control{look: look, moment: look(), actions: Actions{Decide: func(_ *scheduler.Request, choice, note string) error {
			if o.refusal == nil {
				o.decided = append(o.decided, choice+":"+note)
			}
			return o.refusal
		}}}
		o.Init()
		o.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		do(o)
	})
}

func (o *operator) send(msg tea.Msg) {
	o.Update(msg)
	o.lines()
}

func (o *operator) rest(d time.Duration) {
	for range d / terminal.Tick {
		time.Sleep(terminal.Tick)
		o.send(tick{})
	}
}

func (o *operator) press(keys string) {
	for _, c := range keys {
		key := tea.KeyPressMsg{Code: c, Text: string(c)}
		if c == tea.KeyEnter || c == tea.KeyEscape || c == tea.KeyBackspace {
			key.Text = ""
		}
		o.send(key)
	}
}

func (o *operator) hasDecided(want ...string) {
	o.Helper()
	if fmt.Sprint(o.decided) != fmt.Sprint(want) {
		o.Fatalf("decided %q, want %q\n%s", o.decided, want, strings.Join(o.lines(), "\n"))
	}
}

func (o *operator) sees(text string) {
	o.Helper()
	if screen := strings.Join(o.lines(), "\n"); !strings.Contains(screen, text) {
		o.Fatalf("%q is not on the screen:\n%s", text, screen)
	}
}

func TestTypingThatGoesOnAsAGateArrivesNeverAnswersIt(t *testing.T) {
	operate(t, func(o *operator) {
		o.press("Ga\r")
		o.waits = question(o.T, 1)
		for range 50 {
			o.rest(quiet / 2)
			o.press("Ga\rd\r")
		}
		o.hasDecided()
		o.rest(time.Second)
		o.send(tea.PasteMsg{Content: "a\r"})
		o.press("\r")
		o.hasDecided()
		o.press("a\r")
		o.hasDecided("approve:")
		o.press("\ta\r")
		o.hasDecided("approve:")
	})
}

func TestConsentNeedsTheLastLineOnTheScreen(t *testing.T) {
	operate(t, func(o *operator) {
		o.waits = question(o.T, 50)
		o.rest(time.Second)
		o.press("a\r")
		o.hasDecided()
		o.sees("Read to the end first")
		o.press(" a")
		o.sees("Read to the end first")
		o.press("  ")
		o.sees("─ the end")
		o.press("aFine.\r")
		o.hasDecided("approve:Fine.")
	})
}

func TestAnAnswerInTheMakingIsNotGivenToTheNextGate(t *testing.T) {
	operate(t, func(o *operator) {
		o.waits = question(o.T, 1)
		o.rest(time.Second)
		o.press("aLooks go")
		o.waits = question(o.T, 1) // the browser was first
		o.rest(terminal.Tick)
		o.press("od, a\r")
		o.rest(time.Second)
		o.press("\r")
		o.hasDecided()
	})
}

func TestANoteCanBeEditedAndOutlivesARefusal(t *testing.T) {
	operate(t, func(o *operator) {
		o.waits, o.refusal = question(o.T, 50), errors.New("the disk is full")
		o.rest(time.Second)
		o.press("d\x1brquit 宽x\x7f")
		o.send(tea.PasteMsg{Content: "two\nlines"})
		o.press("\r")
		o.sees("the disk is full")
		o.refusal = nil
		o.press("\r")
		o.hasDecided("revise:quit 宽two lines")
	})
}

func TestAWindowTooSmallToReadInTakesNoAnswer(t *testing.T) {
	operate(t, func(o *operator) {
		o.send(tea.WindowSizeMsg{Width: 30, Height: 5})
		o.waits = question(o.T, 1)
		o.rest(time.Second)
		o.press("a\rd\r")
		o.hasDecided()
		o.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		o.rest(time.Second)
		o.send(tea.WindowSizeMsg{Width: 30, Height: 5})
		o.press("a\r")
		o.hasDecided()
	})
}
