package document_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/organism/document"
)

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.WriteFile("-", []byte("\uFEFFa: 1"), 0o600),
		os.WriteFile("huge.json", nil, 0o600),
		os.Truncate("huge.json", 1<<30+1),
		os.Mkdir("folder", 0o700),
	); err != nil {
		t.Fatal(err)
	}

	if doc, err := document.Read("-"); err != nil || doc.Root().Value.String() != `{"a":1}` {
		t.Errorf("Read: got %v, %v", doc, err)
	}
	if text, err := document.ReadFile("-", 7); err != nil || string(text) != "a: 1" {
		t.Errorf("ReadFile at its limit: got %q, %v", text, err)
	}
	if _, err := document.Read("gone"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "gone: ") {
		t.Errorf("a missing file: got %v", err)
	}

	_, err := document.Read("folder")
	wantError(t, err, "folder: this is a folder, not a file")
	_, err = document.Read("huge.json")
	wantError(t, err, "huge.json: the file is over the ceiling of 64 MiB")
	_, err = document.ReadFile("huge.json", 1<<30)
	wantError(t, err, "huge.json: the file is over the ceiling of 1 GiB")
}

func TestReadFileBoundsAStream(t *testing.T) {
	endless := filepath.FromSlash("/dev/zero")
	if _, err := os.Stat(endless); err != nil {
		t.Skip(err)
	}
	_, err := document.ReadFile(endless, 1<<20)
	wantError(t, err, endless+": the file is over the ceiling of 1 MiB")
}

func TestDecodeDoesNotCopyPlainText(t *testing.T) {
	data := []byte("a: é")
	if text, err := document.Decode(data); err != nil || &text[0] != &data[0] {
		t.Errorf("got a copy, or the error %v", err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}
