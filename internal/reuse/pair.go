package reuse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
)

// ReceiptSuffix ends the names of the files that [Receipts] finds.
const ReceiptSuffix = ".receipt.json"

// LatestReceipt is the file that each run overwrites, unless it is given another.
const LatestReceipt = "run" + ReceiptSuffix

// Tests is [Receipts] without [LatestReceipt], which nobody chose to keep.
// That one is a test only when it is named.
func Tests(dir string) ([]string, error) {
	files, err := Receipts(dir)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return file != dir && filepath.Base(file) == LatestReceipt })
	if len(files) == 0 {
		return nil, fmt.Errorf("%s is no test, since each run overwrites it; to keep it, rename it NAME%s after its manifest", LatestReceipt, ReceiptSuffix)
	}
	return files, nil
}

// Receipts lists the receipt files in and below a folder; a file stands for itself.
// To find none is an error.
func Receipts(dir string) ([]string, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no such folder or receipt", dir)
	} else if err == nil && !info.IsDir() {
		return []string{dir}, nil
	}
	var files []string
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error { // the separator follows a link
		switch {
		case err != nil:
			return err
		case filepath.Clean(path) == filepath.Clean(dir):
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case !entry.IsDir() && strings.HasSuffix(path, ReceiptSuffix):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf(`there is no *%s in %s; record one with "morphogen run NAME.morphogen.yaml -o NAME%[1]s"`, ReceiptSuffix, dir)
	}
	return files, err
}

// manifestFor finds the manifest that a receipt tests: in its folder, or the
// nearest above it in the same repository.
func manifestFor(file string, r *receipt.Receipt) (string, error) {
	rules := pairingRules(strings.TrimSuffix(filepath.Base(file), ReceiptSuffix), r)
	for dir := filepath.Dir(file); ; dir = filepath.Join(dir, "..") {
		candidates := manifestsIn(dir)
		for _, fits := range rules {
			switch found := slices.DeleteFunc(slices.Clone(candidates), func(path string) bool { return !fits(path) }); {
			case len(found) == 1:
				return found[0], nil
			case len(found) > 1:
				return "", fmt.Errorf("it could be a run of %s; name it after one of them", strings.Join(found, " or "))
			}
		}
		if isTop(dir) {
			break
		}
	}
	if beside := manifestsIn(filepath.Dir(file)); len(beside) == 1 {
		return beside[0], nil
	}
	return "", errors.New("no manifest goes with it; name it NAME.receipt.json or NAME.CASE.receipt.json, beside or below NAME.morphogen.yaml")
}

// pairingRules returns the ways in which a manifest file may be a receipt's, the surest first.
func pairingRules(stem string, r *receipt.Receipt) []func(path string) bool {
	named := func(want string) func(string) bool {
		return func(path string) bool {
			name, _ := organism.IsManifestName(filepath.Base(path))
			return name == want
		}
	}
	sameDigest := func(path string) bool {
		doc, err := document.Read(path)
		if err != nil {
			return false
		}
		sealed, err := organism.Loader{Find: organism.Beside(path)}.Seal(doc)
		return err == nil && sealed.Digest == r.ManifestDigest
	}
	same := func(field string) func(string) bool {
		return func(path string) bool {
			doc, err := document.Read(path)
			want := rootOf(r).Get(field)
			return err == nil && !want.IsZero() && doc.Root().Value.Get(field).Equal(want)
		}
	}
	return []func(string) bool{named(stem), named(strings.TrimSuffix(stem, filepath.Ext(stem))), sameDigest, same("key"), same("name")}
}

func manifestsIn(dir string) []string {
	var files []string
	entries, _ := os.ReadDir(dir) // a folder above may be closed to us
	for _, entry := range entries {
		if _, ok := organism.IsManifestName(entry.Name()); ok {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// isTop reports whether a folder is the root of a repository, or of everything.
func isTop(dir string) bool {
	_, noRepository := os.Stat(filepath.Join(dir, ".git"))
	path, err := filepath.Abs(dir)
	return noRepository == nil || err != nil || filepath.Dir(path) == path
}
