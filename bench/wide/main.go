// Wide times the morphogen command on shapes of job that the engine was not
// tuned on, each at two sizes, to show where time or memory outgrows the job.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
)

func main() {
	only := flag.String("only", "", "time just the shapes whose names match this `pattern`")
	keep := flag.String("keep", "", "work in this `folder`, and leave the jobs there")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*only, *keep); err != nil {
		log.Fatal(err)
	}
}

func run(only, folder string) (err error) {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	groups := []group{jobGroup().only(chosen), storeGroup().only(chosen)}
	if groups = slices.DeleteFunc(groups, func(g group) bool { return len(g.subjects) == 0 }); len(groups) == 0 {
		return fmt.Errorf("no shape's name matches %q", only)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var rig harness.Rig
	defer func() { err = errors.Join(err, rig.Close()) }()
	if folder == "" {
		if folder, err = rig.TempDir(); err != nil {
			return err
		}
	}
	binary, err := rig.Build(ctx, "../cmd/morphogen")
	if err != nil {
		return err
	}
	for _, group := range groups {
		if err := group.measure(ctx, binary, folder); err != nil {
			return err
		}
	}
	return nil
}

// A group is one table: the same commands, on each of its subjects at two sizes.
type group struct {
	commands []string
	subjects []subject
}

type subject struct {
	name  string
	small int
	// prepare fills a folder, and returns the arguments of each of the group's commands.
	prepare func(ctx context.Context, folder string, size int) ([][]string, error)
}

func (g group) only(chosen *regexp.Regexp) group {
	g.subjects = slices.DeleteFunc(g.subjects, func(s subject) bool { return !chosen.MatchString(s.name) })
	return g
}

func (g group) measure(ctx context.Context, binary, folder string) error {
	fmt.Printf("\n| | Size | %s |\n|%s\n", strings.Join(g.commands, " | "), strings.Repeat("---|", len(g.commands)+2))
	for _, s := range g.subjects {
		for _, size := range []int{s.small, 10 * s.small} {
			dir := filepath.Join(folder, fmt.Sprint(regexp.MustCompile(`\W+`).ReplaceAllString(s.name, "-"), "-", size))
			row, err := s.measure(ctx, binary, dir, size)
			if err != nil {
				return fmt.Errorf("%s %d: %w", s.name, size, err)
			}
			fmt.Printf("| %s | %d | %s |\n", s.name, size, strings.Join(row, " | "))
		}
	}
	return nil
}

func (s subject) measure(ctx context.Context, binary, dir string, size int) (row []string, _ error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	commands, err := s.prepare(ctx, dir, size)
	if err != nil {
		return nil, err
	}
	// A child's peak memory starts from its parent's, so that is set back first.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return nil, err
	}
	for _, args := range commands {
		var said strings.Builder
		command := exec.CommandContext(ctx, binary, args...)
		command.Dir, command.Stderr = dir, &said
		started := time.Now()
		if err := command.Run(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%.1000s", args[0], err, &said)
		}
		usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
		row = append(row, fmt.Sprintf("%d ms, %d MiB", time.Since(started).Milliseconds(), usage.Maxrss>>10))
	}
	return row, nil
}

func jobGroup() group {
	g := group{commands: []string{"check", "run", "verify", "show", "graph"}}
	for _, s := range shapes {
		g.subjects = append(g.subjects, subject{s.name, s.small, func(_ context.Context, folder string, size int) ([][]string, error) {
			return s.files(size).write(folder)
		}})
	}
	return g
}

func (f files) write(folder string) ([][]string, error) {
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	manifest := jsonManifest
	if f[manifest] == "" {
		manifest = yamlManifest
	}
	run := []string{"run", manifest, "--args", arguments}
	if f[responses] != "" {
		run = append(run, "--responses", responses)
	}
	const receipt = "run.receipt.json"
	return [][]string{{"check", manifest}, run, {"verify", receipt}, {"show", "last"}, {"graph", manifest}}, nil
}
