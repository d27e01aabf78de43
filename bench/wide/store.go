package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

const receiptFolder = "receipts"

func storeGroup() group {
	const job = "job.morphogen.json"
	return group{
		commands: []string{"runs", "runs --limit 0", "show", "run", "gates", "verify, of one run in 100", "store check", "gc, of half"},
		subjects: []subject{{"store, runs", 10_000, func(ctx context.Context, folder string, runs int) ([][]string, error) {
			manifest := []byte(manifest("", "out", chain(10, echo)+","+double))
			if err := os.WriteFile(filepath.Join(folder, job), manifest, 0o600); err != nil {
				return nil, err
			}
			return [][]string{
				{"runs"},
				{"runs", "--limit", "0"},
				{"show", "last"},
				{"run", job, "--arg", "v=-1"},
				{"gates"},
				{"verify", receiptFolder},
				{"store", "check"},
				{"gc", "--keep", fmt.Sprint(runs / 2)},
			}, fill(ctx, folder, manifest, runs)
		}}},
	}
}

// fill makes a store of real runs, and writes out one receipt in a hundred.
func fill(ctx context.Context, folder string, manifest []byte, runs int) error {
	o, err := morphogen.Parse(manifest)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(folder, receiptFolder), 0o700); err != nil {
		return err
	}
	s, err := store.Open(filepath.Join(folder, store.DefaultFolder))
	if err != nil {
		return err
	}
	defer s.Close()
	for n := range runs {
		text, err := storeRun(ctx, s, o, n)
		if err == nil && n%100 == 0 {
			err = os.WriteFile(filepath.Join(folder, receiptFolder, fmt.Sprint(n, ".receipt.json")), text, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func storeRun(ctx context.Context, s *store.Store, o *organism.Organism, n int) (receipt []byte, _ error) {
	journal, err := s.Start(ctx, store.NewRunID(), "", nil)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	r, err := morphogen.Run(ctx, o, value.Object().With("v", value.Int(n)), morphogen.Host{Store: s, Journal: journal})
	if err != nil {
		return nil, err
	}
	return r.Bytes(), journal.Finish(ctx, o.Manifest, r)
}
