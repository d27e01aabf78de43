// Package temporaltest runs Temporal's development server on loopback, for tests.
package temporaltest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/morphogen-go/morphogen/internal/waittest"
)

// Server is a running one, with its database in a file.
type Server struct {
	Address string
	Client  client.Client

	binary, database string
	process          *exec.Cmd
}

// Start skips the test if the temporal command is absent, or fails it under CI.
// The server has workflows continue as new after 150 events, so that tests see that.
func Start(t *testing.T) *Server {
	t.Helper()
	binary, err := exec.LookPath("temporal")
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("%v; install Temporal's command line, such as conda-forge's temporalio-cli", err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String(), binary: binary, database: filepath.Join(t.TempDir(), "temporal.db")}
	_ = listener.Close() // it was only there to find a free port
	if s.Client, err = client.NewLazyClient(client.Options{HostPort: s.Address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Client.Close)
	t.Cleanup(s.Kill)
	s.Revive(t)
	return s
}

// AwaitWorker reports whether a task queue has one, within two minutes.
func (s *Server) AwaitWorker(ctx context.Context, queue string) bool {
	for range waittest.Looks(2 * time.Minute) {
		if described, _ := s.Client.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW); len(described.GetPollers()) > 0 {
			return true
		}
	}
	return false
}

// Swallow takes an activity from a task queue, as a poll does whose reply is lost.
func (s *Server) Swallow(ctx context.Context, queue string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	task, err := s.Client.WorkflowService().PollActivityTaskQueue(ctx, &workflowservice.PollActivityTaskQueueRequest{
		Namespace: client.DefaultNamespace, TaskQueue: &taskqueue.TaskQueue{Name: queue},
	})
	if err == nil && len(task.GetTaskToken()) == 0 {
		err = errors.New("no activity came")
	}
	return err
}

// Kill ends the server as a loss of power would.
func (s *Server) Kill() {
	if s.process != nil {
		_, _, s.process = s.process.Process.Kill(), s.process.Wait(), nil
	}
}

// Revive starts the server on the database that it had, and waits until it answers.
func (s *Server) Revive(t *testing.T) {
	t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	process := exec.CommandContext(context.WithoutCancel(t.Context()), s.binary, "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", s.database, "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false", // which would call home
		"--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=150")
	process.Stderr = t.Output() // where it says why it has died
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	s.process = process
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := s.Client.CountWorkflow(ctx, new(workflowservice.CountWorkflowExecutionsRequest))
		if cancel(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start: %v", err)
		}
	}
}
