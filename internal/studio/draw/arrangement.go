package draw

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	arrangePath    = "/draw/arrange"
	arrangementKey = "host/arrangement" // in the morph's slot, so that it is deleted with that
	maxSpots       = 2000               // past which the spot that was moved longest ago is forgotten
)

// A spot is where a person has put a card of a free board. It is no state of the
// morph: no template reads it, and it makes no event.
type spot struct {
	Row string `json:"row"`
	X   int    `json:"x"`
	Y   int    `json:"y"`
}

func (e *Easel) spots(ctx context.Context, morph string) ([]spot, error) {
	if e.store == nil {
		return nil, nil
	}
	saved, err := e.store.Slot(ctx, compile.SlotOf(morph), arrangementKey)
	if err != nil || saved.IsZero() {
		return nil, err
	}
	return value.To[[]spot](saved)
}

// arrange puts a row at x and y. With no x it returns the row to its column, and with no row, all of them.
func (e *Easel) arrange(r *http.Request) (string, error) {
	e.arranging.Lock()
	defer e.arranging.Unlock()
	morph, row := r.FormValue("morph"), r.FormValue("row")
	spots, err := e.spots(r.Context(), morph)
	if err != nil {
		return "", err
	}
	spots = slices.DeleteFunc(spots, func(s spot) bool { return row == "" || s.Row == row })
	if r.Form.Has("x") {
		x, badX := strconv.Atoi(r.FormValue("x"))
		y, badY := strconv.Atoi(r.FormValue("y"))
		if badX != nil || badY != nil {
			return "", errors.New("x and y must be whole numbers")
		}
		spots = append(spots, spot{row, x, y})
	}
	saved, err := value.From(spots[max(0, len(spots)-maxSpots):])
	if err != nil {
		return "", err
	}
	defer e.revision.Add(1)
	return "/", e.store.SetSlot(r.Context(), compile.SlotOf(morph), arrangementKey, saved)
}
