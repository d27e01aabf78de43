package scheduler

import (
	"context"
	"path"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Blobs keeps the bytes of files under their digests.
type Blobs interface {
	// Blob fails with [NoBlob] if there is none.
	Blob(ctx context.Context, digest value.Digest) ([]byte, error)
	PutBlob(ctx context.Context, data []byte) (value.Digest, error)
}

// MarkPrefix starts a short blob in which a tool notes how far a write has come.
// A store may drop those once no run that can be resumed has sent anything.
const MarkPrefix = "morphogen.mark.v1 "

// NoBlob is the error for a file that is not in the store.
func NoBlob(digest value.Digest) error {
	return organism.Failf(organism.InputMissing, "the store has no file %s", digest)
}

// KeepFile stores some bytes, and returns what a file port carries for them.
// Only the last part of name is kept.
func KeepFile(ctx context.Context, blobs Blobs, name, mediaType string, data []byte) (organism.FileRef, error) {
	if len(data) > organism.MaxFileSize {
		return organism.FileRef{}, organism.Failf(organism.BudgetExhausted, "%s is over the ceiling of 64 MiB a file", name)
	}
	digest, err := blobs.PutBlob(ctx, data)
	name = path.Base(strings.ReplaceAll(validText(name), `\`, "/"))
	return organism.FileRef{Digest: digest, MediaType: validText(mediaType), Name: name, Size: int64(len(data))}, err
}
