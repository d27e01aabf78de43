package cellwright

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (w *Cellwright) recall(ctx context.Context, _ *scheduler.Request) (scheduler.Answer, error) {
	notes, err := w.notes.List(ctx)
	if err != nil {
		return scheduler.Answer{}, err
	} else if len(notes) == 0 {
		return textAnswer("You have kept no note in this project."), nil
	}
	var lines []string
	for _, note := range notes {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", note.ID, note.At.Format(time.DateOnly), note.Text))
	}
	return textAnswer(agentlayer.Quote("notes", strings.Join(lines, "\n"))), nil
}

func (w *Cellwright) remember(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	note, err := w.notes.Keep(ctx, r.Data.Get("note").TextOrEmpty(), r.Data.Get("replaces").TextOrEmpty())
	if err != nil {
		return scheduler.Answer{}, fmt.Errorf("nothing was kept: %w", err)
	}
	return textAnswer("Kept as " + note.ID + "."), nil
}
