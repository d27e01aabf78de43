package view

import (
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Prefill returns what a person starts from at a gate, or nothing.
func Prefill(r *scheduler.Request) value.Value {
	return r.Body.Get("context").Get("inputs").Get(r.Question.Prefill)
}
