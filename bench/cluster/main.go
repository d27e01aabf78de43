// Cluster times runs on Temporal: large ones, many small ones, and what more
// workers gain. The server, the workers and a stand-in for a model share the machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/bench/harness"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var rig harness.Rig
	defer func() { err = errors.Join(err, rig.Close()) }()
	c, err := setUp(ctx, &rig)
	if err != nil {
		return err
	}
	fmt.Println("| Job | Seconds | Workers' CPU, ms a unit | Server's CPU, ms a unit | History, bytes a unit |\n|---|---|---|---|---|")
	const slow, items = "1s", 96
	var seconds []float64
	for _, j := range []job{
		{"An `each` of 1,000 model calls; a call", 1000, 1, 64, each(1000, "0s")},
		{"An `each` of 10,000 model calls; a call", 10_000, 1, 64, each(10_000, "0s")},
		{"200 runs of one model call, 8 at once; a run", 200, 1, 64, many(200)},
		{"10 MB into a run, through a tool and out; the run", 1, 1, 64, large(10_000_000)},
		{"96 calls of 1 s, one worker of 4 calls at once; a call", items, 1, 4, each(items, slow)},
		{"The same, four workers; a call", items, 4, 4, each(items, slow)},
	} {
		took, err := c.measure(ctx, j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		seconds = append(seconds, took.Seconds())
	}
	fmt.Printf("\nFour workers are %.2f times as fast as one.\n", seconds[len(seconds)-2]/seconds[len(seconds)-1])
	return nil
}

// A job is a row of the table.
type job struct {
	name                   string
	units, workers, atOnce int
	do                     func(context.Context, session) error
}

const eachManifest = `
interface: {inputs: {list: job.list}, outputs: {said: all.said}}
budgets: {maxAgentCalls: 100000, maxSteps: 1000000, maxWork: 1000000000}
cells:
  - {id: job, kind: input, outputs: {list: json}}
  - id: all
    kind: each
    with: {text: job.list}
    over: text
    maxItems: 100000
    manifest:
      interface: {inputs: {text: item.text}, outputs: {said: ask.out}}
      cells:
        - {id: item, kind: input, outputs: {text: text}}
        - {id: ask, kind: agent, with: {text: item.text}, prompt: Answer., output: text}
`

// each has the model take the given time over each call.
func each(items int, delay string) func(context.Context, session) error {
	return func(ctx context.Context, s session) error {
		var list []string
		for i := range items {
			list = append(list, fmt.Sprintf(`"item %d, after(%s)"`, i, delay))
		}
		err := errors.Join(s.write("job.morphogen.yaml", eachManifest), s.write("list.json", "["+strings.Join(list, ",")+"]"))
		if err != nil {
			return err
		}
		return s.run(ctx, "run.receipt.json", "--arg", "list=@list.json", "--concurrency", "64")
	}
}

func many(runs int) func(context.Context, session) error {
	return func(ctx context.Context, s session) error {
		if err := s.write("job.morphogen.yaml", eachManifest); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(8)
		for i := range runs {
			group.Go(func() error {
				return s.run(ctx, fmt.Sprint(i, ".receipt.json"), "--arg", fmt.Sprintf(`list=["run %d"]`, i))
			})
		}
		return group.Wait()
	}
}

const largeManifest = `
interface: {inputs: {text: job.text}, outputs: {text: copy.text}}
budgets: {maxWork: 1000000000}
cells:
  - {id: job, kind: input, outputs: {text: text}}
  - {id: copy, kind: tool, tool: shout, with: {text: job.text}}
`

func large(size int) func(context.Context, session) error {
	return func(ctx context.Context, s session) error {
		if err := errors.Join(s.write("job.morphogen.yaml", largeManifest), s.write("large.txt", strings.Repeat("ten bytes ", size/10))); err != nil {
			return err
		}
		return s.run(ctx, "run.receipt.json", "--arg", "text=@large.txt")
	}
}
