package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // for s3:// addresses
	"gocloud.dev/gcerrors"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A blobStore is the one that a cluster's workers and clients share. All in it
// is named by its content, and so never changes.
type blobStore struct {
	bucket *blob.Bucket
	name   string // for messages
	folder string // unless it is on S3
	// address finds it from any folder. It is "" for the default one.
	address string
}

// The sections of a blob store.
const (
	runParts  = "runs" // payloads, plans, pages of journals, and receipts
	files     = "files"
	values    = "values"
	manifests = "manifests"
)

// aside starts the key of a blob that a collection has found no use for.
const aside = "aside/"

// openBlobStore takes a folder or an s3:// address. Without one, it is a folder of the user's.
func openBlobStore(ctx context.Context, name string) (*blobStore, error) {
	s := &blobStore{name: cmp.Or(name, filepath.Join(xdg.DataHome, "morphogen", "blobs")), address: name}
	var err error
	switch address, unparsed := url.Parse(name); {
	case !strings.Contains(name, "://"):
		if folder, err := filepath.Abs(name); name != "" && err == nil {
			s.address = folder
		}
		s.folder = s.name
		s.bucket, err = fileblob.OpenBucket(s.name, &fileblob.Options{CreateDir: true, DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	case unparsed != nil || address.Scheme != "s3" || address.User != nil || strings.Trim(address.Path, "/") != "":
		return nil, errors.New("the blob store is a folder or s3://BUCKET, which may go on with ?prefix=PATH/, and holds no password")
	default:
		s.name = "s3://" + address.Host
		options := address.Query()
		options.Set("response_checksum_validation", "when_required") // we check digests, and the SDK would log each lack of one
		address.RawQuery = options.Encode()
		s.bucket, err = blob.OpenBucket(ctx, address.String())
	}
	return s, s.explain(err)
}

func (s *blobStore) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the blob store %s: %w", s.name, err)
}

func keyOf(section, ref string) string {
	scheme, hex, _ := strings.Cut(ref, ":")
	return section + "/" + scheme + "/" + hex[:2] + "/" + hex[2:]
}

// write leaves alone a blob that is there, which so keeps its age.
func (s *blobStore) write(ctx context.Context, key string, data []byte) error {
	if found, err := s.bucket.Attributes(ctx, key); err == nil && found.Size == int64(len(data)) {
		return nil
	}
	return s.overwrite(ctx, key, data)
}

// overwrite returns once the bytes would outlast a loss of power, since a history will name them.
func (s *blobStore) overwrite(ctx context.Context, key string, data []byte) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File // which a folder's writer does not sync by itself
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error { as(&file); return nil },
	})
	if err != nil {
		return s.explain(err)
	}
	if _, err = w.Write(data); err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abandon()
	}
	if err = errors.Join(err, w.Close()); err == nil && file != nil {
		syncFolder(filepath.Dir(file.Name()))
	}
	return s.explain(err)
}

// syncFolder makes a rename last, where the system has a way to.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

// read returns nil for what is not there. It puts back a blob that was set aside.
func (s *blobStore) read(ctx context.Context, key string) ([]byte, error) {
	data, err := s.readAt(ctx, key)
	if data != nil || err != nil {
		return data, err
	}
	if data, err = s.readAt(ctx, aside+key); data == nil {
		return nil, err
	}
	if err := s.overwrite(ctx, key, data); err != nil {
		return nil, err
	}
	return data, nil
}

func (s *blobStore) readAt(ctx context.Context, key string) ([]byte, error) {
	data, err := s.bucket.ReadAll(ctx, key)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, s.explain(err)
	}
	return data, nil // which is not nil even if it is empty
}

func (s *blobStore) put(ctx context.Context, section string, data []byte) (value.Digest, error) {
	digest := value.Sum(data)
	return digest, s.write(ctx, keyOf(section, digest.String()), data)
}

func (s *blobStore) get(ctx context.Context, section string, digest value.Digest) ([]byte, error) {
	key := keyOf(section, digest.String())
	data, err := s.read(ctx, key)
	if data != nil && value.Sum(data) != digest {
		return nil, s.explain(fmt.Errorf("%s is damaged", key))
	}
	return data, err
}

// part returns a part of a run, which someone must have put there.
func (s *blobStore) part(ctx context.Context, digest value.Digest) ([]byte, error) {
	data, err := s.get(ctx, runParts, digest)
	if data == nil && err == nil {
		err = fmt.Errorf("the blob store %s lacks a part of the run; every worker and client needs the same --blobs", s.name)
	}
	return data, err
}

func (s *blobStore) Blob(ctx context.Context, digest value.Digest) ([]byte, error) {
	data, err := s.get(ctx, files, digest)
	if data == nil && err == nil {
		err = scheduler.NoBlob(digest)
	}
	return data, err
}

func (s *blobStore) PutBlob(ctx context.Context, data []byte) (value.Digest, error) {
	return s.put(ctx, files, data)
}

func (s *blobStore) value(ctx context.Context, section, ref string) (value.Value, error) {
	if !value.IsRef(ref) {
		return value.Value{}, nil
	}
	key := keyOf(section, ref)
	data, err := s.read(ctx, key)
	if data == nil {
		return value.Value{}, err
	}
	v, err := value.ParseWrapped(data, wrapping)
	if err != nil || !value.IsLegacyRef(ref) && !v.Matches(ref) { // whoever asks by a legacy name checks that
		return value.Value{}, s.explain(fmt.Errorf("%s is damaged", key))
	}
	return v, nil
}

func (s *blobStore) Value(ctx context.Context, ref string) (value.Value, error) {
	return s.value(ctx, values, ref)
}

func (s *blobStore) PutValue(ctx context.Context, v value.Value) error {
	if _, err := s.put(ctx, values, v.ReadOnlyBytes()); err != nil {
		return err
	}
	return s.write(ctx, keyOf(values, v.LegacyRef()), v.ReadOnlyBytes())
}

func (s *blobStore) Manifest(ctx context.Context, ref string) (value.Value, error) {
	return s.value(ctx, manifests, ref)
}

// PutManifest renews each manifest, since only its age keeps it: see [isUnnamed].
func (s *blobStore) PutManifest(ctx context.Context, m *organism.Manifest) error {
	for _, each := range m.Tree() {
		err := s.overwrite(ctx, keyOf(manifests, each.Digest.String()), each.Value.ReadOnlyBytes())
		if ref, source := each.Legacy(); ref != "" && err == nil {
			err = s.overwrite(ctx, keyOf(manifests, ref), source.ReadOnlyBytes())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
