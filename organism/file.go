package organism

import (
	"fmt"

	"github.com/morphogen-go/morphogen/organism/value"
)

// MaxFileSize is the ceiling on the bytes of a file.
const MaxFileSize = 64 << 20

// FileRef is what a file port carries. The bytes stay in the store, so a
// receipt holds, and a replay needs, only this.
type FileRef struct {
	Digest    value.Digest `json:"digest"` // of the bytes
	MediaType string       `json:"mediaType"`
	Name      string       `json:"name"`
	Size      int64        `json:"size"`
}

// Value returns {digest, mediaType, name, size}.
func (f FileRef) Value() value.Value {
	return value.Object(
		member("digest", value.Text(f.Digest.String())), member("mediaType", value.Text(f.MediaType)),
		member("name", value.Text(f.Name)), member("size", value.Int(f.Size)))
}

// ReadFileRef reads what [FileRef.Value] writes.
func ReadFileRef(v value.Value) (FileRef, error) {
	f := FileRef{MediaType: v.Get("mediaType").TextOrEmpty(), Name: v.Get("name").TextOrEmpty()}
	f.Digest, _ = value.ParseDigest(v.Get("digest").TextOrEmpty())
	f.Size, _ = v.Get("size").Int()
	if f.Size < 0 || f.Size > MaxFileSize || !f.Value().Equal(v) {
		return FileRef{}, fmt.Errorf("expected a file, as {digest, mediaType, name, size}, got %s", v.Excerpt())
	}
	return f, nil
}

// Files returns the files in a value that has met the port.
func (p *Port) Files(v value.Value) []FileRef {
	if p.Type != File {
		return nil
	}
	if !p.Many {
		v = value.List(v)
	}
	var files []FileRef
	for item := range v.Items() {
		if file, err := ReadFileRef(item); err == nil {
			files = append(files, file)
		}
	}
	return files
}
