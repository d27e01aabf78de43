package chat

import (
	"cmp"

	"github.com/morphogen-go/morphogen/organism"
)

// A Reply is what a model said, and why it stopped.
type Reply struct {
	Text  string
	Calls []Call

	Stop    Stop
	Reason  string // the provider's name for Stop
	Refusal string // its explanation, if it refused
}

// Stop is why a reply ended.
type Stop int

// A reason that no format knows is never a success, so Unknown is the zero.
const (
	Unknown Stop = iota
	Finished
	Calling
	Refused
	OutOfTokens
	OutOfContext
)

// failure says why a reply holds no answer, whatever its text looks like.
func (r Reply) failure(maxOutputTokens int64) error {
	switch {
	case r.Stop == Unknown:
		return organism.Failf(organism.ReplyStopUnknown, "the reply stopped for the unknown reason %q", excerpt(r.Reason))
	case r.Stop == Refused:
		return organism.Failf(organism.ReplyRefused, "the model refused: %s", excerpt(cmp.Or(r.Refusal, r.Reason)))
	case r.Stop == OutOfContext:
		return organism.Failf(organism.ReplyTruncated, "the reply was cut off at the end of the model's context window, before params.maxOutputTokens; narrow the cell's view")
	case r.Stop == OutOfTokens && maxOutputTokens == 0:
		return organism.Failf(organism.ReplyTruncated, "the reply was cut off at the server's own limit on tokens; set the cell's params.maxOutputTokens")
	case r.Stop == OutOfTokens:
		return organism.Failf(organism.ReplyTruncated, "the reply was cut off at the limit of %d tokens; raise the cell's params.maxOutputTokens", maxOutputTokens)
	case r.Stop == Calling && len(r.Calls) == 0:
		return organism.Failf(organism.EffectUnparseable, "the reply stopped to call a tool, but holds no call")
	}
	return nil
}
