//go:build unix

package system_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells/system"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type blobs map[value.Digest][]byte

func (b blobs) Blob(_ context.Context, d value.Digest) ([]byte, error) { return b[d], nil }

func (b blobs) PutBlob(_ context.Context, data []byte) (value.Digest, error) {
	b[value.Sum(data)] = data
	return value.Sum(data), nil
}

// A desk is a working folder where the tools may read in/ and write out/.
type desk struct {
	*testing.T
	blobs blobs
}

func newDesk(t *testing.T) desk {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"in/a.csv": "\uFEFFa\r\nb", "in/B.PDF": "%PDF-1.4", "in/sub/c.pdf": "", "in/.hidden": "", "in/~$lock.docx": "",
		"in/.git/config": "", "inner/private": "", "out/morphogen.yaml": "",
		"out/state/store.db": "", "out/state/locks/run": "", "out/state/studio-1.html": "", "out/state/mine": "", "out/app/store.db": "theirs",
	} {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
	for link, target := range map[string]string{
		"in/same": "a.csv", "in/escape": "../inner/private", "in/repo": ".git", "out/up": "..", "out/alias": "morphogen.yaml",
	} {
		must(t, os.Symlink(target, link))
	}
	must(t, syscall.Mkfifo("out/fifo", 0o600))
	return desk{t, blobs{}}
}

func (d desk) call(name, inputs string) (value.Value, error) {
	all := system.Tools([]string{"in"}, []string{"out", "fresh"})
	entry := all[slices.IndexFunc(all, func(e tools.Entry) bool { return e.Tool.Name == name })]
	answer, err := entry.Execute(d.Context(), &scheduler.Request{Data: value.MustParse(inputs), Blobs: d.blobs})
	return answer.Output, err
}

func TestCalls(t *testing.T) {
	d := newDesk(t)
	const outside = "it is outside the allowed folders; name its folder with --allow-"
	for _, c := range []struct{ tool, inputs, want string }{
		{"fs.list", `{"path":"./in/"}`, `{"paths":["in/B.PDF","in/a.csv","in/same"]}`},
		{"fs.list", `{"path":"in","pattern":"*.pdf","recursive":true}`, `{"paths":["in/B.PDF","in/sub/c.pdf"]}`},
		{"fs.list", `{"path":"in","pattern":"*.png"}`, `{"paths":[]}`},
		{"fs.list", `{"path":"in","pattern":"**/*.pdf"}`, `"in": the pattern is for a file's name`},
		{"fs.list", `{"path":"out/fifo"}`, `"out/fifo": it is not a folder`},
		{"fs.list", `{"path":"."}`, `".": ` + outside + "read"},
		{"fs.read", `{"path":"in/a.csv"}`, `"mediaType":"text/csv","name":"a.csv","size":7},"text":"a\nb"}`},
		{"fs.read", `{"path":"in/B.PDF"}`, `"mediaType":"application/pdf","name":"B.PDF","size":8}}`},
		{"fs.read", `{"path":"in/same"}`, `"text":"a\nb"`},
		{"fs.read", `{"path":"in/absent"}`, `"in/absent": no such file or directory`},
		{"fs.read", `{"path":"out/fifo"}`, "not an ordinary file"},
		{"fs.read", `{"path":"in/../inner/private"}`, outside + "read"},
		{"fs.read", `{"path":"in/escape"}`, outside + "read"},
		{"fs.read", `{"path":"in/repo/config"}`, "no tool may go into .git"},
		{"fs.write", `{"path":"fresh/a/b","text":""}`, `{"path":"fresh/a/b"}`},
		{"fs.write", `{"path":"out/x"}`, "give either text or file"},
		{"fs.write", `{"path":"out/fifo","text":""}`, "not an ordinary file"},
		{"fs.write", `{"path":"in/x","text":""}`, outside + "write"},
		{"fs.write", `{"path":"out/up/x","text":""}`, outside + "write"},
		{"fs.write", `{"path":"out/.Morphogen/x","text":""}`, "no tool may go into .git or .morphogen"},
		{"fs.list", `{"path":"out/state","recursive":true}`, `{"paths":["out/state/mine"]}`},
		{"fs.read", `{"path":"out/state/store.db"}`, "no tool may touch the files of a store"},
		{"fs.read", `{"path":"out/app/store.db"}`, `"text":"theirs"`},
		{"fs.write", `{"path":"out/state/store.db-wal","text":""}`, "no tool may touch the files of a store"},
		{"fs.write", `{"path":"out/alias","text":""}`, "no tool may write morphogen.yaml"},
	} {
		outputs, err := d.call(c.tool, c.inputs)
		got := outputs.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s of %s\n got %s\nwant %s", c.tool, c.inputs, got, c.want)
		}
	}
}

func TestCopyReplacesAFileAndKeepsItPrivate(t *testing.T) {
	d := newDesk(t)
	must(t, os.WriteFile("out/copy", []byte("something longer"), 0o600))
	read, err := d.call("fs.read", `{"path":"in/a.csv"}`)
	must(t, err)
	_, err = d.call("fs.write", `{"path":"out/copy","file":`+read.Get("file").String()+`}`)
	must(t, err)
	data, err := os.ReadFile("out/copy")
	must(t, err)
	info, err := os.Stat("out/copy")
	must(t, err)
	if string(data) != "\uFEFFa\r\nb" || info.Mode() != 0o600 {
		t.Errorf("the copy is %q, with mode %v", data, info.Mode())
	}
}

func TestNow(t *testing.T) {
	outputs, err := desk{T: t}.call("time.now", `{}`)
	must(t, err)
	now, err := time.Parse(time.RFC3339, outputs.Get("now").TextOrEmpty())
	if err != nil || now.Location() != time.UTC || time.Since(now).Abs() > time.Minute {
		t.Errorf("got %s", outputs)
	}
}

func TestSignaturesAndProbes(t *testing.T) {
	for _, entry := range system.Tools([]string{filepath.Join(t.TempDir(), "absent")}, nil) {
		_, err := new(organism.Registry).With(entry.Tool)
		must(t, err)
		reads := entry.Tool.Name == "fs.list" || entry.Tool.Name == "fs.read"
		if err := entry.Probe(); (err != nil) != reads {
			t.Errorf("the probe of %s gave %v", entry.Tool.Name, err)
		}
	}
}

func TestMediaType(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"scan.pdf", "\x89PNG\r\n\x1a\n", "image/png"},
		{"note.png", "BMW, not a bitmap", "text/plain"},
		{"wide.CSV", "\xff\xfea\x00", "text/csv"},
		{"latin.txt", "caf\xe9", "application/octet-stream"},
		{"book.xlsx", "PK\x03\x04\x00", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	} {
		if got := system.MediaType(c.name, []byte(c.data)); got != c.want {
			t.Errorf("%s is %s, want %s", c.name, got, c.want)
		}
	}
}
