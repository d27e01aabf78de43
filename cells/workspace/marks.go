package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Marks tell, after a crash, how far an edit had come. They are blobs that no
// receipt mentions, since they differ from run to run.

var errChangedSince = errors.New("the run was interrupted during this edit, and the file has changed since; read it to see whether the edit was made")

func resultMark(r *scheduler.Request, content []byte) []byte {
	return fmt.Appendf(nil, scheduler.MarkPrefix+"%s %s left %s", Edit, r.IdempotencyKey, value.Sum(content))
}

func begunMark(r *scheduler.Request) []byte {
	return fmt.Appendf(nil, scheduler.MarkPrefix+"%s %s began", Edit, r.IdempotencyKey)
}

// leaveMarks records what a call is about to write, and only then that it has begun.
func leaveMarks(ctx context.Context, r *scheduler.Request, result []byte) error {
	_, err := r.Blobs.PutBlob(ctx, resultMark(r, result))
	if err == nil {
		_, err = r.Blobs.PutBlob(ctx, begunMark(r))
	}
	return err
}

// wasMade settles a call in doubt, from the file as it stands and what the call
// would make of that, which is nil if it does not apply.
func wasMade(ctx context.Context, r *scheduler.Request, content, edited []byte) (bool, error) {
	if made, err := hasMark(ctx, r, resultMark(r, content)); made || err != nil {
		return made, err
	}
	if begun, err := hasMark(ctx, r, begunMark(r)); !begun {
		return false, err
	}
	if edited != nil {
		if untouched, err := hasMark(ctx, r, resultMark(r, edited)); untouched || err != nil {
			return false, err
		}
	}
	return false, errChangedSince
}

func hasMark(ctx context.Context, r *scheduler.Request, mark []byte) (bool, error) {
	_, err := r.Blobs.Blob(ctx, value.Sum(mark))
	if failure, ok := errors.AsType[*organism.Failure](err); ok && failure.Code == organism.InputMissing {
		return false, nil
	}
	return err == nil, err
}
