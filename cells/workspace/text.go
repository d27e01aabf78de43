package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/morphogen-go/morphogen/cells/internal/confined"
)

const maxFileBytes = 16 << 20

var (
	errNotText  = errors.New("it is not text in UTF-8 or marked UTF-16")
	errTooLarge = errors.New("it is over the ceiling of 16 MiB a file")
)

func (t *tree) load(name string) (TextFile, error) {
	data, err := confined.Read(t.root, name, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return TextFile{}, errMissing
	case errors.Is(err, confined.ErrNotAFile):
		return TextFile{}, fmt.Errorf("%w; for a folder, use %s", err, List)
	case err != nil:
		return TextFile{}, err
	case len(data) > maxFileBytes:
		return TextFile{}, errTooLarge
	}
	return DecodeFile(data)
}

// lineAt returns the number of the line in which a byte of text stands.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

const abridgedMarker = "[… and "

// abridge cuts text to about most bytes, and says so.
func abridge(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("%s%s%d more bytes]", strings.ToValidUTF8(text[:most], ""), abridgedMarker, len(text)-most)
}
