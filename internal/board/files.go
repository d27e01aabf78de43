package board

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	// Folder is where a project keeps the files, below its root.
	Folder = ".morph"
	// FinalPage is the final report as one page that works offline.
	FinalPage = "final-report.html"
	// ReceiptFile is the run's receipt, as of when a process last let go of it.
	ReceiptFile = "run.receipt.json"

	stateFile      = "state.json"
	recoveryFolder = "recovery"
	recoverySuffix = "-latest.md"
)

// RecoveryFile names a task's report. Whatever its id holds, the name is one
// short step of a path, and no other id's.
func RecoveryFile(id string) string {
	const longest = 64
	name := strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' {
			return c
		}
		return '_'
	}, id)
	if name == "" || name[0] == '-' || len(name) > longest || strings.Contains(name, "_") {
		_, digest, _ := strings.Cut(value.Sum([]byte(id)).String(), ":")
		name = strings.TrimLeft(name[:min(len(name), longest)], "-") + "_" + digest[:12]
	}
	return recoveryFolder + "/" + name + recoverySuffix
}

// Files is the content of each file, by its path below the folder.
type Files map[string][]byte

// NoFiles has only what hides the folder from git.
func NoFiles() Files { return Files{".gitignore": []byte("*\n")} }

// Files renders all that belongs in the folder.
func (s *State) Files() Files {
	state, _ := json.Marshal(s, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)) // every field can be encoded
	files := NoFiles()
	files[stateFile] = append(state, '\n')
	for _, report := range s.Reports() {
		if files[report.File] = []byte(report.Doc.Markdown()); report.File == finalFile {
			var page bytes.Buffer
			_ = report.Doc.Page().WriteOffline(&page) // into memory
			files[FinalPage] = page.Bytes()
		}
	}
	return files
}

// Write makes a folder hold these files, and no report of another run. It replaces
// each in one step, and only if it differs; it returns the paths of those.
func (f Files) Write(folder string) (written []string, err error) {
	if err := makeFolders(folder); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if holds(path, f[name]) {
			continue
		}
		if unwritten := maybe.WriteFile(path, f[name], 0o666); unwritten != nil {
			err = errors.Join(err, fmt.Errorf("cannot write %s: %w", path, unwritten))
		} else {
			written = append(written, path)
		}
	}
	return written, errors.Join(err, f.removeOthers(folder))
}

// Clear takes all of a run's files out of a folder, and leaves anyone else's.
func Clear(folder string) error {
	if err := makeFolders(folder); err != nil {
		return err
	}
	return Files{}.removeOthers(folder, stateFile, ReceiptFile)
}

// removeOthers removes the reports, and these files too, that f lacks.
func (f Files) removeOthers(folder string, names ...string) (err error) {
	reports, _ := fs.Glob(os.DirFS(folder), recoveryFolder+"/*"+recoverySuffix) // the pattern is sound
	for _, name := range slices.Concat(names, reports, []string{specFile, finalFile, FinalPage}) {
		if f[name] != nil {
			continue
		}
		if kept := os.Remove(filepath.Join(folder, filepath.FromSlash(name))); !errors.Is(kept, fs.ErrNotExist) {
			err = errors.Join(err, kept)
		}
	}
	return err
}

func makeFolders(folder string) error {
	if err := makeFolder(folder); err != nil {
		return err
	}
	return makeFolder(filepath.Join(folder, recoveryFolder))
}

// makeFolder refuses a link, with which a repository could send the files anywhere.
func makeFolder(path string) error {
	if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Lstat(path); err != nil || info.IsDir() {
		return err
	}
	return fmt.Errorf("%s is a file or a link, where the pipeline's reports need a folder; move it away", path)
}

func holds(path string, content []byte) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, content)
}
