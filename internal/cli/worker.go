package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells/script"
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (a *app) workerCommand() *cobra.Command {
	f := jobFlags{withoutBudgets: true}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Serve the runs that are submitted to a Temporal server",
		Long: `Serve runs from a task queue of a Temporal server, with the models and tools that
the flags and the config name. Ctrl-C or SIGTERM lets the calls in flight end first.`,
		Example: "  morphogen worker --temporal localhost:7233 --model ollama/qwen3",
		Args:    operands(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), &f) },
	}
	f.addFlags(cmd)
	cmd.Flags().Lookup("concurrency").Usage = "how many calls this worker makes at once, for all runs together"
	return cmd
}

func (a *app) work(ctx context.Context, f *jobFlags) error {
	c, err := a.hire(f)
	if err != nil {
		return err
	}
	if c.roster.Responses != nil && c.roster.Responses.HasQueues() {
		return fmt.Errorf(`%s: a list of answers is used up by one run; give this file to "morphogen run"`, f.answers.responses)
	}
	if err := errors.Join(c.box.ConnectAll(ctx)...); err != nil {
		return err
	}
	p, err := a.newProject(ctx, ".", f.sources)
	if err != nil {
		return err
	}
	enforce, err := a.enforcer(ctx, c)
	if err != nil {
		return err
	}
	ctx, leave := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer leave()
	defer context.AfterFunc(ctx, func() {
		leave()
		notice("stopping once the calls in flight have ended; a second signal would abandon them")
	})()
	return a.mirror.Serve(ctx, &workerStaff{crew: c, project: p, cluster: a.mirror, enforce: enforce}, f.concurrency, func(line string) {
		notice("%s", c.box.Secrets.Blank(line))
	})
}

// A workerStaff is a crew at the service of runs that others submit. Its servers
// are connected already, so its toolbox no longer changes.
type workerStaff struct {
	*crew
	cluster scheduler.Store
	enforce func(*scheduler.Host)
	finding sync.Mutex
	project *project
}

func (s *workerStaff) Signatures(_ context.Context, names []string) (value.Value, error) {
	registry, err := s.box.Registry()
	if err != nil {
		return value.Value{}, err
	}
	signatures := value.Object()
	for _, name := range names {
		if err := s.lacks(name); err != nil {
			return value.Value{}, err
		}
		signatures = signatures.With(name, registry.Tool(name).Signature())
	}
	return signatures, nil
}

func (s *workerStaff) lacks(tool string) error {
	if _, known := s.box.Entry(tool); known {
		return nil
	}
	return fmt.Errorf("it lacks the tool %q; define that in its morphogen.yaml or --tools, and start it again", tool)
}

func (s *workerStaff) Host(ctx context.Context, header *receipt.Receipt, o *organism.Organism, duty remote.Duty) (host scheduler.Host, terms remote.Terms, err error) {
	if duty.Queue == "" {
		if host.Tools, err = s.tools(header, o); err != nil {
			return host, terms, err
		}
		host.Gate, host.Find = s.roster.Gate, s.find
		terms.DecidesGates = s.flags.answers.gateCmd != "" || s.roster.Responses != nil
	}
	models := s.roster.Leaving(func(route organism.Route) bool { return duty.Routes.Queue(route) != duty.Queue })
	if duty.Scripted {
		models = s.roster.Only()
		models.Responses = new(script.Responses)
	}
	if cell := models.Unanswered(o); cell != nil {
		return host, terms, fmt.Errorf("it has no model for the cell %s; start it with --model, or give the run --responses", cell.ID)
	}
	if !models.IsEmpty() {
		host.Model = models.Model
	}
	s.enforce(&host)
	budgets := o.Budgets
	if given := header.Host.Get("budgets"); !given.IsZero() {
		if budgets, err = budgets.With(document.FromValue("budgets", given).Root()); err != nil {
			return host, terms, err
		}
	}
	casting, err := models.Cast(ctx, o, budgets)
	host.Quote, terms.Prices, terms.Warnings = models.Quote, casting.Prices, casting.Warnings
	return host, terms, err
}

// tools refuses a run that takes a tool to be safer than this worker does.
func (s *workerStaff) tools(header *receipt.Receipt, o *organism.Organism) (map[string]scheduler.Executor, error) {
	for name := range header.Host.Get("tools").Members() {
		if err := s.lacks(name); err != nil {
			return nil, err
		}
		if s.box.SameSafety(name, header) != nil {
			return nil, fmt.Errorf("its tool %q has another effect or confirm than the run began with", name)
		}
	}
	return s.box.ExecutorsFor(o)
}

// find gives the cluster the values of each bundle that a transport serves.
func (s *workerStaff) find(ref, via string) (*organism.Bundle, error) {
	s.finding.Lock()
	defer s.finding.Unlock()
	found, err := s.project.findForSpawn(ref, via)
	for _, bundle := range s.project.bundles {
		for _, v := range bundle.Values.Members() {
			err = errors.Join(err, s.cluster.PutValue(context.Background(), v))
		}
	}
	s.project.bundles = nil
	return found, err
}
