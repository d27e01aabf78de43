package secret

import (
	"context"
	"errors"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Guard returns an executor that blanks the secrets in all that execute
// answers, streams or fails with. It returns nil for nil.
func (k *Keeper) Guard(execute scheduler.Executor) scheduler.Executor {
	if execute == nil {
		return nil
	}
	k = k.orNew()
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if r = new(*r); r.Blobs != nil {
			r.Blobs = k.GuardBlobs(r.Blobs)
		}
		if r.Stream != nil {
			s := &Stream{emit: r.Stream, secrets: func() spellings {
				_, inAnswers := k.known()
				return inAnswers
			}}
			defer s.Flush()
			r.Stream = s.Add
		}
		answer, err := execute(context.WithValue(ctx, guardKey{}, k), r)
		inMessages, inAnswers := k.known()
		answer.Output = inAnswers.blankValue(answer.Output)
		answer.Calls = inAnswers.blankValue(answer.Calls)
		answer.Note = inAnswers.blank(answer.Note)
		answer.Error = inMessages.blankFailure(answer.Error)
		if err != nil || answer.Error != nil {
			answer.Raw = inMessages.blankValue(answer.Raw)
		} else {
			answer.Raw = inAnswers.blankValue(answer.Raw)
		}
		return answer, inMessages.blankError(err)
	}
}

type guardKey struct{}

// BlankWhole is for a guarded executor that answers with a part of a text, since
// the guard would not recognise a part of a secret. Each line keeps its number.
func BlankWhole(ctx context.Context, text string) string {
	k, guarded := ctx.Value(guardKey{}).(*Keeper)
	if !guarded {
		return text
	}
	_, secrets := k.known()
	return secrets.replace(text, func(found string) string { return Marker + strings.Repeat("\n", strings.Count(found, "\n")) })
}

// GuardBlobs refuses to store a file that holds a secret. From the store it
// would go to a model, and blanking it would change the file.
func (k *Keeper) GuardBlobs(blobs scheduler.Blobs) scheduler.Blobs {
	return guardedBlobs{blobs, k.orNew()}
}

type guardedBlobs struct {
	scheduler.Blobs
	keeper *Keeper
}

func (g guardedBlobs) PutBlob(ctx context.Context, data []byte) (value.Digest, error) {
	text := data
	if decoded, err := document.Decode(data); err == nil {
		text = decoded
	}
	if _, secrets := g.keeper.known(); secrets.blank(string(text)) != string(text) {
		return value.Digest{}, errors.New("the file holds the value of a secret environment variable, so it is not taken in")
	}
	return g.Blobs.PutBlob(ctx, data)
}

func (s spellings) blankFailure(f *organism.Failure) *organism.Failure {
	if f == nil {
		return nil
	}
	return &organism.Failure{Code: f.Code, Message: s.blank(f.Message)}
}

func (s spellings) blankError(err error) error {
	if err == nil {
		return nil
	}
	message := s.blank(err.Error())
	if message == err.Error() {
		return err
	}
	if failure, ok := errors.AsType[*organism.Failure](err); ok {
		return s.blankFailure(failure)
	}
	return blankedError{message, err}
}

// A blankedError still matches what its cause matches, but does not give it up.
type blankedError struct {
	message string
	cause   error
}

func (e blankedError) Error() string        { return e.message }
func (e blankedError) Is(target error) bool { return errors.Is(e.cause, target) }
