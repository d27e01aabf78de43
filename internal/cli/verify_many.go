package cli

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// namesManifest tells the second operand of "verify RUN MANIFEST" from that of
// "verify RUN RUN", which a shell's pattern may give at any time.
func namesManifest(name string) bool {
	if name == "-" || value.IsRef(name) {
		return true
	}
	if !isFile(name) || isFolder(name) || strings.HasSuffix(name, reuse.ReceiptSuffix) || strings.HasSuffix(name, "/") {
		return false
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return true // a pipe can be read only once
	}
	if doc, err := document.Read(name); err == nil {
		return !organism.IsReceipt(doc)
	}
	_, err := receipt.Read(name) // which may be larger, and nested deeper, than a document
	return err != nil
}

// isFolder leaves "last" its meaning; a folder of that name is "./last".
func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir() && name != "last"
}

// withoutFolders puts the receipts in and below each folder in its place.
func withoutFolders(names []string) (runs []string, _ error) {
	for _, name := range names {
		if !isFolder(name) {
			runs = append(runs, name)
			continue
		}
		files, err := reuse.Receipts(name)
		if err != nil {
			return nil, err
		}
		runs = append(runs, files...)
	}
	return runs, nil
}

// A verdict is on one of many receipts. It has either a result or an error.
type verdict struct {
	Run string `json:"run"`
	OK  bool   `json:"ok"` // which a verdict without a result needs too
	*verify.Result
	Error string `json:"error,omitzero"`
}

// verifyMany works on every core, and reports in the order of the names.
func (a *app) verifyMany(ctx context.Context, names []string, judge judge) error {
	runs, err := withoutFolders(names)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(runs, func(name string) bool { return !isFile(name) }) && store.Exists(a.dir) {
		if _, err := a.openStore(); err != nil { // before the workers race to
			return err
		}
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	verdicts := make([]verdict, len(runs))
	for i, name := range runs {
		workers.Go(func() error {
			var result verify.Result
			r, err := a.findReceipt(ctx, name)
			if err == nil {
				result, err = judge(r)
			}
			if verdicts[i].Run = name; err != nil {
				verdicts[i].Error = err.Error()
			} else {
				verdicts[i].OK, verdicts[i].Result = result.OK, &result
			}
			return nil
		})
	}
	_ = workers.Wait() // each has put its error in its verdict
	return a.printVerdicts(verdicts)
}

func (a *app) printVerdicts(verdicts []verdict) error {
	status, verified := exitStatus(0), 0
	for _, v := range verdicts {
		switch {
		case v.Result == nil:
			a.stderr.line("%s:%s", view.Flat(v.Run), strings.TrimPrefix(" "+v.Error, " "+v.Run+":")) // most name the file themselves
			status = exitBadInput
		case !v.OK:
			a.stderr.line("%s: %v", view.Flat(v.Run), v.Err())
			status = max(status, exitFailed)
		default:
			verified++
		}
		if err := report(a.stdout, v); err != nil {
			return err
		}
	}
	if a.stderr.line("verified %d of %s", verified, view.Count(len(verdicts), "receipt")); status != 0 {
		return status
	}
	return nil
}
