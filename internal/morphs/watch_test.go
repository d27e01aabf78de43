package morphs_test

import (
	"context"
	"testing"

	"github.com/morphogen-go/morphogen/internal/morphs"
)

func TestAWatchThatEndsAtOnceHasNotFailed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Install("tally", tally)
	ended, end := context.WithCancel(t.Context())
	end()
	r.Must(r.Watch(ended, "tally", func(morphs.Moment) {}))
}
