package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/system"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// A fileKeeper puts a file in the store, and returns what a file port carries.
type fileKeeper func(path string) (value.Value, error)

func (a *app) fileKeeper(ctx context.Context, secrets *secret.Keeper) fileKeeper {
	return func(path string) (value.Value, error) {
		file, err := os.Open(path)
		if err != nil {
			return value.Value{}, err
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, organism.MaxFileSize+1))
		if err != nil {
			return value.Value{}, err
		}
		s, err := a.openStore()
		if err != nil {
			return value.Value{}, err
		}
		// Until the run begins, nothing else tells gc that the file is in use.
		hold, err := s.Start(ctx, store.NewRunID(), "", nil)
		if err != nil {
			return value.Value{}, err
		}
		a.cleanups = append(a.cleanups, hold.Close)
		kept, err := scheduler.KeepFile(ctx, secrets.GuardBlobs(s), path, system.MediaType(path, data), data)
		return kept.Value(), err
	}
}

// named keeps the files that arguments give by a path within folder, or below
// it. A file of arguments may come from anyone, so it can reach no others.
func (keep fileKeeper) named(o *organism.Organism, args value.Value, folder string) (value.Value, error) {
	for _, end := range o.Arguments() {
		port := o.Port(end)
		path, isPath := args.Get(o.Cells[end.Cell].ID).Get(port.Name).Text()
		if port.Type != organism.File || !isPath {
			continue
		}
		if !liesWithin(folder, filepath.FromSlash(path)) {
			return args, fmt.Errorf("the argument %s: %q is outside %s; pass such a file with --arg", o.ArgumentName(end), path, folder)
		}
		file, err := keep(filepath.Join(folder, filepath.FromSlash(path)))
		if err != nil {
			return args, fmt.Errorf("the argument %s: %w", o.ArgumentName(end), err)
		}
		args = o.SetArgument(args, end, file)
	}
	return args, nil
}

// liesWithin follows links too. A file that is not there is left for the reader to report.
func liesWithin(folder, path string) bool {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(path)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
