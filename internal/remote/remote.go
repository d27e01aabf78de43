// Package remote is the command line's side of runs on Temporal: what it asks of
// a cluster, and the copies of those runs that it keeps in the store. It does not
// import Temporal's SDK, which only the second binary links.
package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Address says which cluster to use. What is empty comes from the environment.
type Address struct{ Server, Namespace, TaskQueue, Blobs string }

// Flags returns those that give the address, as words of a shell.
func (a Address) Flags() string {
	var words []string
	for _, flag := range [][2]string{{"--temporal", a.Server}, {"--namespace", a.Namespace}, {"--task-queue", a.TaskQueue}, {blobsFlag, a.Blobs}} {
		if flag[1] != "" {
			words = append(words, flag[0], view.ShellWord(flag[1]))
		}
	}
	return strings.Join(words, " ")
}

const blobsFlag = "--blobs"

// SamePlace reports whether two sets of [Address.Flags] lead to one task queue,
// whose blob store may go by several names.
func SamePlace(a, b string) bool {
	a, _, _ = strings.Cut(a, " "+blobsFlag+" ")
	b, _, _ = strings.Cut(b, " "+blobsFlag+" ")
	return a == b
}

// Dial connects to a cluster.
type Dial func(context.Context, Address) (Cluster, error)

var (
	// ErrNoRun is the error for a run that the cluster never had, or has deleted.
	ErrNoRun = errors.New("the server has no such run")
	// ErrEnded is the error for changing a run that has ended.
	ErrEnded = errors.New("the run has ended")
	// ErrUnlisted is among the errors for a cluster that gives no list of its runs.
	ErrUnlisted = errors.New("cannot list the runs")
	// ErrSilent is among the errors for a server or a task queue that does not answer.
	ErrSilent = errors.New("no answer came")
	// ErrStuck is among the errors for one run that its workers cannot read, though they answer.
	ErrStuck = errors.New("its workers cannot go on with the run")
)

// A Cluster is one task queue of a Temporal namespace, with its blob store.
type Cluster interface {
	// Store has the values, files, manifests and slots that its runs share.
	scheduler.Store
	// Place returns the [Address.Flags] that lead to it.
	Place() string

	// Signatures asks a worker for those of some tools, and returns them by name.
	Signatures(ctx context.Context, tools []string, timeout time.Duration) (value.Value, error)
	// Admit asks a worker of each task queue that a run needs whether it can serve it.
	Admit(ctx context.Context, s Submission) (Terms, error)
	Submit(ctx context.Context, s Submission) error

	// List names the newest runs that have ended, and all that have not.
	List(ctx context.Context, ended int) ([]Listed, error)
	// Status returns a run with the entries of its journal from since on.
	Status(ctx context.Context, run string, since int) (Status, error)
	// Await returns when a run has ended, or ctx has.
	Await(ctx context.Context, run string)
	// Settle gives a run a decision, or what became of a write in doubt.
	Settle(ctx context.Context, run string, entry receipt.Effect) error
	Cancel(ctx context.Context, run string) error

	// Collect removes the blobs that no workflow of the namespace needs, on any task queue.
	Collect(ctx context.Context, dryRun bool) (Garbage, error)

	// Serve is a worker until ctx ends. It makes up to atOnce calls at a time.
	Serve(ctx context.Context, staff Staff, atOnce int, say func(line string)) error
	Close()
}

// Garbage is what a collection did. A blob is first set aside, where a run still
// finds it, and removed by a collection that begins an hour or more later.
type Garbage struct {
	Removed  Amount `json:"removed"`
	SetAside Amount `json:"setAside"` // by this collection or an earlier one
}

// An Amount is some blobs.
type Amount struct {
	Blobs int64 `json:"blobs"`
	Bytes int64 `json:"bytes"`
}

// Add counts one more.
func (a *Amount) Add(bytes int64) { a.Blobs, a.Bytes = a.Blobs+1, a.Bytes+bytes }

// MaxConcurrency keeps a run within Temporal's limits on the activities that are
// pending, and on the size of the commands that one step may send.
const MaxConcurrency = 400

// A Submission is a run to begin.
type Submission struct {
	ID          string
	Header      *receipt.Receipt
	Routes      Routes
	Responses   value.Value // scripted answers, if there are any
	Concurrency int
	AsksWorkers bool          // about a gate, before it waits for a person
	Timeout     time.Duration // after which a silent worker counts as gone
}

// Routes lead from the preset, model or provider of a cell's route to a task queue.
type Routes map[string]string

// Queue returns the task queue for a route, or "" for the run's own.
func (r Routes) Queue(route organism.Route) string {
	for _, name := range []string{route.Preset, route.Model, route.Provider} {
		if queue := r[name]; queue != "" {
			return queue
		}
	}
	return ""
}

// A Duty is the part of a run that falls to the workers of one task queue.
type Duty struct {
	Routes Routes `json:"routes,omitzero"`
	// Queue is "" for the run's own, which also has its tools and gates.
	Queue    string `json:"queue,omitzero"`
	Scripted bool   `json:"scripted,omitzero"` // the run brings its model answers
}

// Terms are what workers say of a run before it begins.
type Terms struct {
	Prices       receipt.Prices `json:"prices,omitzero"`
	Warnings     []string       `json:"warnings,omitzero"`
	DecidesGates bool           `json:"decidesGates,omitzero"`
}

// Add takes in the terms of another task queue.
func (t *Terms) Add(other Terms) error {
	for name, price := range other.Prices {
		if known, twice := t.Prices[name]; twice && known != price {
			return fmt.Errorf("the workers of two task queues give the executor %q different prices; rename one", name)
		}
		t.Prices[name] = price
	}
	t.Warnings, t.DecidesGates = append(t.Warnings, other.Warnings...), t.DecidesGates || other.DecidesGates
	return nil
}

// Staff is a worker's executors and tools. Its errors say what the worker lacks.
type Staff interface {
	// Signatures returns those of some tools, by name.
	Signatures(ctx context.Context, tools []string) (value.Value, error)
	// Host returns all that answers a duty, but for a store.
	Host(ctx context.Context, header *receipt.Receipt, o *organism.Organism, duty Duty) (scheduler.Host, Terms, error)
}

// Listed is a line of a cluster's list of runs.
type Listed struct {
	ID           string
	Ended, Waits bool
}

// Status is a run as it now stands.
type Status struct {
	Started time.Time
	Elapsed time.Duration
	// Ended says that nothing more will happen, and Cancelled that someone ended it early.
	Ended, Cancelled bool
	// Receipt is that of a run that has ended, unless it was terminated.
	Receipt *receipt.Receipt

	// The rest is for a run without a receipt.

	Header  *receipt.Receipt // only if the entries are from the start
	Entries []receipt.Effect
	Waits   []receipt.EffectID // for a person
	Idle    bool               // nothing else can happen until then
	// Troubles say what holds the run up, in words that stay the same while it does.
	Troubles []string
}
