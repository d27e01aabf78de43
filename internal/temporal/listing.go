package temporal

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"gocloud.dev/blob"
)

type listing struct {
	written time.Time // or set aside
	size    int64
	isAside bool
}

// blobName is what [keyOf] puts after a section.
var blobName = regexp.MustCompile(`^/(blake3|sha256)/[0-9a-f]{2}/[0-9a-f]{62}$`)

// listBlobs returns all of a section's blobs by key, or fails: what an unlisted one names
// would be taken for garbage. It leaves out any other file, such as one that is being written.
func (s *blobStore) listBlobs(ctx context.Context, section string) (map[string]listing, error) {
	found := map[string]listing{}
	note := func(key string, written time.Time, size int64) {
		if blobName.MatchString(key[len(section):]) {
			found[key] = listing{written: written, size: size}
		}
	}
	if s.folder != "" {
		const levels = 3 // of a blobName
		return found, s.explain(s.walk(ctx, section, levels, note))
	}
	for objects := s.bucket.List(&blob.ListOptions{Prefix: section + "/"}); ; {
		o, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, s.explain(err)
		}
		note(o.Key, o.ModTime, o.Size)
	}
}

// walk stands in for the bucket's own listing of a folder, which passes over links and what it cannot read.
func (s *blobStore) walk(ctx context.Context, key string, levels int, note func(key string, written time.Time, size int64)) error {
	path := filepath.Join(s.folder, key)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		info, err = os.Stat(path)
	}
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		note(key, info.ModTime(), info.Size())
		return nil
	case levels == 0:
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.walk(ctx, key+"/"+entry.Name(), levels-1, note); err != nil {
			return err
		}
	}
	return ctx.Err()
}
