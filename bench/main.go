// Bench runs Morphogen and its peers side by side, checks their results, and
// prints how they compare. From the repository's root:
//
//	go run -C bench .
//
// It exits with 2 if a row could not be measured, and with --strict, 1 if a floor is missed.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

var errFloorMissed = errors.New("a floor was missed")

func main() {
	rows := flag.String("rows", "", "measure only the rows in a `list`, such as M1/10,D1")
	asJSON := flag.Bool("json", false, "print a JSON list in place of the table")
	profilePath := flag.String("profile", "", "run only our side, and write its CPU profile to a `file`")
	strict := flag.Bool("strict", false, "exit with 1 if a floor is missed")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*rows, *asJSON, *profilePath); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		if !errors.Is(err, errFloorMissed) {
			os.Exit(2)
		} else if *strict {
			os.Exit(1)
		}
	}
}

func run(list string, asJSON bool, profilePath string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	rows, err := pick(allRows(), list)
	if err != nil {
		return err
	}
	if profilePath != "" {
		return profile(ctx, rows, profilePath)
	}
	results, err := measureAll(ctx, rows)
	if err := errors.Join(err, report(ctx, results, asJSON)); err != nil {
		return err
	}
	if slices.ContainsFunc(results, result.missesFloor) {
		return errFloorMissed
	}
	return nil
}

// measureAll goes on past a row that fails, so that one missing peer does not
// cost the whole table.
func measureAll(ctx context.Context, rows []row) (results []result, failures error) {
	for _, r := range rows {
		fmt.Fprintln(os.Stderr, "measuring", r)
		measured, err := r.measure(ctx, r.race())
		if ctx.Err() != nil {
			return results, errors.Join(failures, context.Cause(ctx))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", r, err))
		}
		results = append(results, measured...)
	}
	return results, failures
}

func report(ctx context.Context, results []result, asJSON bool) error {
	switch {
	case len(results) == 0:
		return nil
	case asJSON:
		defer printMachine(ctx, os.Stderr)
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(results)
	default:
		defer printMachine(ctx, os.Stdout)
		return printTable(os.Stdout, results)
	}
}
