package remote

import (
	"context"
	"errors"
	"regexp"
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file moves the values and files that a run names between the store and the cluster.

// share gives the cluster the stored values and files that a run's manifests and arguments name.
func (m *Mirror) share(ctx context.Context, header *receipt.Receipt) error {
	for _, text := range []value.Value{header.Manifests, header.Args} {
		for ref := range value.Mentions(text.String()) {
			v, err := m.Local.Value(ctx, ref)
			if err == nil && !v.IsZero() {
				err = m.PutValue(ctx, v)
			}
			if err != nil {
				return err
			}
		}
		if err := copyFiles(ctx, m.Local, m.Cluster, text); err != nil {
			return err
		}
	}
	return nil
}

// fetchKept copies the values and files that some effects have left on the cluster.
func (m *Mirror) fetchKept(ctx context.Context, effects []receipt.Effect) error {
	for i := range effects {
		e := &effects[i]
		if err := m.fetchFiles(ctx, e.Output); err != nil {
			return err
		}
		if e.Kind != receipt.KindStore {
			continue
		}
		v, err := m.Value(ctx, e.Request.Get("ref").TextOrEmpty())
		if err == nil && !v.IsZero() {
			err = m.Local.PutValue(ctx, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) fetchFiles(ctx context.Context, v value.Value) error {
	return copyFiles(ctx, m.Cluster, m.Local, v)
}

// fileRef finds the start of what a file port carries, in canonical text.
var fileRef = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{"digest":"(blake3:[0-9a-f]{64})","mediaType":`) })

// copyFiles skips one that is not there, since any JSON may look like a file.
func copyFiles(ctx context.Context, from, to scheduler.Blobs, v value.Value) error {
	for _, match := range fileRef().FindAllStringSubmatch(v.String(), -1) {
		digest, _ := value.ParseDigest(match[1])
		data, err := from.Blob(ctx, digest)
		if err == nil {
			_, err = to.PutBlob(ctx, data)
		}
		if failure, _ := errors.AsType[*organism.Failure](err); err != nil && (failure == nil || failure.Code != organism.InputMissing) {
			return err
		}
	}
	return nil
}
