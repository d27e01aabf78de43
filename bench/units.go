package main

import (
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// A unit turns the cost of a run into the figure that a row shows.
type unit struct {
	name         string
	figure       func(harness.Cost) float64
	moreIsBetter bool
}

var milliseconds = unit{name: "ms", figure: func(c harness.Cost) float64 {
	return float64(c.Elapsed) / float64(time.Millisecond)
}}

func microsecondsEach(thing string, inRun int) unit {
	return unit{name: "µs/" + thing, figure: func(c harness.Cost) float64 {
		return float64(c.Elapsed) / float64(time.Microsecond) / float64(inRun)
	}}
}

func perSecond(things string, inRun int) unit {
	return unit{name: things + "/s", moreIsBetter: true, figure: func(c harness.Cost) float64 {
		return float64(inRun) / c.Elapsed.Seconds()
	}}
}

func bytesEach(thing string, inRun int) unit {
	return unit{name: "B/" + thing, figure: func(c harness.Cost) float64 {
		return float64(c.Recorded) / float64(inRun)
	}}
}

// lead returns how many times better one figure is than another.
func (u unit) lead(figure, other float64) float64 {
	if u.moreIsBetter {
		return figure / other
	}
	return other / figure
}
