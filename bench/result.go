package main

import (
	"cmp"
	"slices"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// A result is a line of the table, and an item of the JSON.
type result struct {
	Row   string  `json:"row"`
	Size  int     `json:"size"`
	Unit  string  `json:"unit"`
	Ours  float64 `json:"ours"`
	Peer  float64 `json:"peer"`
	Ratio float64 `json:"ratio"` // above 1, we are ahead

	PeerName string   `json:"peerName"`
	Others   []figure `json:"others,omitempty"`
	Floor    *target  `json:"floor,omitempty"`
	Goal     *target  `json:"goal,omitempty"`

	OursMiB float64 `json:"oursMiB,omitzero"`
	PeerMiB float64 `json:"peerMiB,omitzero"`
	MaxMiB  float64 `json:"maxMiB,omitzero"`
}

// A figure is what one contender measured, in its row's unit.
type figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	MiB   float64 `json:"mib,omitzero"`
}

// A target is a ratio to reach, within the row's limit on memory.
type target struct {
	Ratio float64 `json:"ratio"`
	Met   bool    `json:"met"`
}

// judge compares our score with the best of the peers'.
func (r row) judge(score harness.Score, peers, beside []harness.Score) result {
	ours, rivals := r.figure(score), r.figures(peers)
	slices.SortStableFunc(rivals, func(a, b figure) int {
		return cmp.Compare(r.unit.lead(ours.Value, a.Value), r.unit.lead(ours.Value, b.Value))
	})
	best := rivals[0]
	ratio := r.unit.lead(ours.Value, best.Value)
	aim := func(least float64) *target {
		if least == 0 {
			return nil
		}
		return &target{Ratio: least, Met: ratio >= least && (r.maxMiB == 0 || ours.MiB < r.maxMiB)}
	}
	return result{
		Row: r.name, Size: r.size, Unit: r.unit.name, Ours: ours.Value, Peer: best.Value, Ratio: ratio,
		PeerName: best.Name, Others: append(rivals[1:], r.figures(beside)...), Floor: aim(r.floor), Goal: aim(r.goal),
		OursMiB: ours.MiB, PeerMiB: best.MiB, MaxMiB: r.maxMiB,
	}
}

func (r row) figure(s harness.Score) figure {
	return figure{Name: s.Name, Value: r.unit.figure(s.Cost), MiB: float64(s.PeakRSS) / (1 << 20)}
}

func (r row) figures(scores []harness.Score) []figure {
	figures := make([]figure, len(scores))
	for i, s := range scores {
		figures[i] = r.figure(s)
	}
	return figures
}

func (r result) missesFloor() bool { return r.Floor != nil && !r.Floor.Met }
