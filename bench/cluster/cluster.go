package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/temporal"
)

type cluster struct {
	binary, model string
	server        *temporal.Server
}

func setUp(ctx context.Context, rig *harness.Rig) (c cluster, err error) {
	if c.binary, err = rig.Build(ctx, "../cmd/morphogen-temporal"); err != nil {
		return c, err
	}
	model := httptest.NewServer(http.HandlerFunc(answer))
	rig.Defer(func() error { model.Close(); return nil })
	c.model = model.URL
	c.server, err = temporal.StartServer(ctx, rig)
	return c, err
}

var delay = regexp.MustCompile(`after\((\w+)\)`)

// answer stands in for a model, and takes as long as the request says.
func answer(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if match := delay.FindSubmatch(body); match != nil {
		pause, _ := time.ParseDuration(string(match[1]))
		time.Sleep(pause)
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Scripted."}}],"usage":{"prompt_tokens":10,"completion_tokens":5}}`)
}

const config = `
executors:
  stand-in: {model: openai/scripted, baseUrl: %q, maxInFlight: 64}
tools:
  shout: {inputs: {text: text}, effect: read, command: tr a-z A-Z, stdin: "{{text}}", stdout: text, maxOutputBytes: 16000000}
`

// A session is a folder with a task queue, a blob store and workers of its own.
type session struct {
	cluster
	folder, queue string
}

func (s session) write(name, text string) error {
	return os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600)
}

func (s session) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.binary, append(args, "--temporal", s.server.Address, "--task-queue", s.queue, "--blobs", "blobs")...)
	cmd.Dir = s.folder
	return cmd
}

// run fails unless the run is complete.
func (s session) run(ctx context.Context, receipt string, flags ...string) error {
	_, err := harness.Output(s.command(ctx, append([]string{"run", "job.morphogen.yaml", "-o", receipt}, flags...)...))
	return err
}

// measure prints a job's row, once its receipts have verified.
func (c cluster) measure(ctx context.Context, j job) (took time.Duration, err error) {
	var rig harness.Rig
	defer func() { err = errors.Join(err, rig.Close()) }()
	s := session{cluster: c}
	if s.folder, err = rig.TempDir(); err != nil {
		return 0, err
	}
	s.queue = filepath.Base(s.folder)
	workers, err := s.startWorkers(ctx, &rig, j)
	if err != nil {
		return 0, err
	}
	workersBefore, serverBefore, start := cpuTime(workers...), cpuTime(c.server.Process), time.Now()
	if err := j.do(ctx, s); err != nil {
		return 0, err
	}
	took = time.Since(start)
	each := func(cpu time.Duration) float64 { return cpu.Seconds() * 1000 / float64(j.units) }
	workersCPU, serverCPU := each(cpuTime(workers...)-workersBefore), each(cpuTime(c.server.Process)-serverBefore)
	if _, err := harness.Output(exec.CommandContext(ctx, c.binary, "verify", s.folder)); err != nil {
		return 0, err
	}
	history, err := s.historySize(ctx)
	fmt.Printf("| %s | %.1f | %.1f | %.1f | %d |\n", j.name, took.Seconds(), workersCPU, serverCPU, history/int64(j.units))
	return took, err
}

func (s session) startWorkers(ctx context.Context, rig *harness.Rig, j job) (workers []*os.Process, err error) {
	if err := s.write("config.yaml", fmt.Sprintf(config, s.model)); err != nil {
		return nil, err
	}
	for len(workers) < j.workers {
		worker := s.command(ctx, "worker", "--config", "config.yaml", "--concurrency", strconv.Itoa(j.atOnce))
		err := rig.Serve(ctx, worker, func(ctx context.Context) error {
			queue, err := s.server.Client.DescribeTaskQueue(ctx, s.queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
			if len(queue.GetPollers()) <= len(workers) {
				return errors.Join(err, errors.New("the worker is not polling"))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		workers = append(workers, worker.Process)
	}
	return workers, nil
}

// historySize adds up the histories of all workflows of the session.
func (s session) historySize(ctx context.Context) (size int64, _ error) {
	time.Sleep(2 * time.Second) // the list lags a little
	found, err := s.server.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = %q", s.queue), PageSize: 1000})
	for _, w := range found.GetExecutions() {
		size += w.GetHistorySizeBytes()
	}
	return size, err
}

// cpuTime is the user and system time of some processes so far.
func cpuTime(processes ...*os.Process) (sum time.Duration) {
	const tick, userTime = 10 * time.Millisecond, 11 // and its place among the fields after the name
	for _, p := range processes {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Pid)) // one that has died has failed its job
		_, rest, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(rest); len(fields) > userTime+1 {
			user, _ := strconv.Atoi(fields[userTime])
			system, _ := strconv.Atoi(fields[userTime+1])
			sum += time.Duration(user+system) * tick
		}
	}
	return sum
}
