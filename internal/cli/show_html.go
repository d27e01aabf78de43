package cli

import (
	"bytes"
	"cmp"
	"context"

	"github.com/morphogen-go/morphogen/internal/studio/runpage"
	"github.com/morphogen-go/morphogen/internal/view"
)

// writePage writes a run's page as one file.
func (a *app) writePage(ctx context.Context, name, path string) error {
	if err := checkDestination("page", "--html", path, name); err != nil {
		return err
	}
	source, err := a.pageSource(ctx, name)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	run := runpage.New(source)
	leftOut, err := run.WriteFile(&page)
	switch {
	case err != nil:
	case path == "-":
		err = a.stdout.bytes(page.Bytes())
	default:
		err = writeFile(path, page.Bytes())
	}
	if err == nil && leftOut > 0 {
		a.stderr.line(`the run is too large for one file, which leaves out %s; "morphogen serve" shows it all`, view.Count(leftOut, "part"))
	}
	return cmp.Or(err, a.doubt(run.Unverified()))
}

// pageSource gives a receipt file no times, since any number of runs may have left it.
func (a *app) pageSource(ctx context.Context, name string) (source runpage.Source, err error) {
	if name == "-" || isFile(name) {
		source.Receipt, err = a.findReceipt(ctx, name)
		return source, err
	}
	if source.Stored, err = a.storedRun(ctx, name); err != nil {
		return source, err
	}
	id := source.Stored.ID
	if source.Receipt, err = a.findReceipt(ctx, id); err != nil {
		return source, err
	}
	source.IsLive = a.isLive(source.Stored)
	source.Times, err = a.store.Times(ctx, id)
	return source, err
}
