package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/pprof"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
)

// profile runs only our side of some rows, and writes its CPU profile to a file.
// Each sample is labelled with its row, and whether the cells are fn or expr.
func profile(ctx context.Context, rows []row, path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()

	for _, r := range rows {
		if r.child {
			fmt.Fprintf(os.Stderr, "%s: left out, since it runs in another process\n", r)
			continue
		}
		err := r.exercise(ctx, r.ours, "fn")
		if err == nil && r.expr.Name != "" {
			err = r.exercise(ctx, r.expr, "expr")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
	}
	return nil
}

func (r row) exercise(ctx context.Context, side harness.Contender, cells string) (err error) {
	race := r.race()
	race.SampleTime = 500 * time.Millisecond
	var scores []harness.Score
	pprof.Do(ctx, pprof.Labels("row", r.String(), "cells", cells), func(ctx context.Context) {
		scores, err = race.Run(ctx, contenders{side})
	})
	if err == nil {
		fmt.Printf("%s: %s %s\n", r, r.figure(scores[0]), r.unit.name)
	}
	return err
}
