package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/store"
)

// A finding is the state of one thing that runs depend on.
type finding struct {
	What   string `json:"what"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitzero"`
}

func (a *app) doctorCommand() *cobra.Command {
	var f jobFlags
	cmd := &cobra.Command{
		Use:   "doctor [MANIFEST]",
		Short: "Say what is missing: keys, servers, programs, folders, trust",
		Long: `Check the config, each executor, tool and MCP server, and the store. With a manifest,
also check that it could run with these flags. This asks each provider for its
models and starts each MCP server, but spends no tokens and calls no tool. The
exit status is 1 if anything is missing.`,
		Args: operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printFindings(a.examine(cmd.Context(), &f, args))
		},
	}
	f.addFlags(cmd)
	return cmd
}

func (a *app) examine(ctx context.Context, f *jobFlags, manifests []string) []finding {
	c, err := a.hire(f)
	if err != nil {
		return []finding{{"the config and flags", false, err.Error()}}
	}
	var findings []finding
	note := func(what string, err error, detail string) {
		if err != nil {
			detail = c.box.secrets.Blank(err.Error())
		}
		findings = append(findings, finding{what, err == nil, detail})
	}
	switch path := c.box.config.Path; {
	case path == "":
		note("config", nil, "there is no "+config.FileName+", and none is needed")
	case c.box.held:
		note("config "+path, errors.New(`it is new or has changed; read it, and then run "morphogen trust"`), "")
	default:
		note("config "+path, nil, "trusted")
	}

	for i, err := range probeExecutors(ctx, c.roster) {
		e := &c.roster.executors[i]
		if _, priced := c.box.config.Prices[e.Name]; priced {
			note("executor "+e.String(), err, "")
		} else {
			note("executor "+e.String(), err, "it has no price, which only maxCostUsd needs")
		}
	}
	if len(c.roster.executors) == 0 && c.roster.responses == nil {
		note("models", nil, usualProviders())
	}
	for i, err := range c.box.connect(ctx, c.box.config.Servers) {
		note("MCP server "+c.box.config.Servers[i].Name, err, "")
	}
	for _, name := range slices.Sorted(maps.Keys(c.box.entries)) {
		if probe := c.box.entries[name].Probe; probe != nil {
			if c.box.held && c.box.fromConfig[name] {
				note("tool "+name, errors.New("it is held with its config"), "")
			} else if err := probe(); err != nil || c.box.fromConfig[name] {
				note("tool "+name, err, "")
			}
		}
	}
	_, err = readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Runs(ctx, 1) })
	note("store "+a.dir, err, "")
	for _, path := range manifests {
		j, err := a.prepare(ctx, c, path)
		if err == nil && j.host.Model == nil && callsModels(j) {
			err = errors.New("it calls a model, and nothing would answer; give --model, or an executor in " + config.FileName)
		}
		note("manifest "+path, err, "")
	}
	return findings
}

func callsModels(j *job) bool {
	for cell := range j.organism.AllCells() {
		if cell.Model != nil && cell.Kind != organism.KindGate {
			return true
		}
	}
	return false
}

func probeExecutors(ctx context.Context, r *roster) []error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	errs := make([]error, len(r.executors))
	var probing sync.WaitGroup
	for i := range r.executors {
		if errs[i] = r.unusable(&r.executors[i]); errs[i] == nil {
			probing.Go(func() { errs[i] = r.executors[i].Probe(ctx) })
		}
	}
	probing.Wait()
	return errs
}

// usualProviders says which values of --model the environment would allow.
func usualProviders() string {
	state := func(variable string) string {
		if os.Getenv(variable) == "" {
			return variable + " is not set"
		}
		return variable + " is set"
	}
	return fmt.Sprintf("none is named, so a run needs --model; %s, %s, and ollama needs no key", state("OPENAI_API_KEY"), state("ANTHROPIC_API_KEY"))
}

func (a *app) printFindings(findings []finding) error {
	var verdict error
	if slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
		verdict = exitFailed
	}
	if a.json {
		return cmp.Or(report(a.stdout, findings), verdict)
	}
	var rows [][]string
	for _, f := range findings {
		state := "MISSING"
		if f.OK {
			state = "ok"
		}
		rows = append(rows, []string{state, f.What, f.Detail})
	}
	a.stdout.table(rows)
	return verdict
}
