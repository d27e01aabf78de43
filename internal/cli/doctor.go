package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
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
			detail = c.box.Secrets.Blank(err.Error())
		}
		findings = append(findings, finding{what, err == nil, detail})
	}
	switch path := c.box.Config.Path; {
	case path == "":
		note("config", nil, "there is no "+config.FileName+", and none is needed")
	case c.box.Config.Held:
		note("config "+path, errors.New(`it is new or has changed; read it, and then run "morphogen trust"`), "")
	default:
		note("config "+path, nil, "trusted")
	}

	for i, err := range c.roster.Probe(ctx) {
		e := &c.roster.Executors[i]
		if _, priced := c.roster.Prices[e.Name]; priced {
			note("executor "+e.String(), err, "")
		} else {
			note("executor "+e.String(), err, "it has no price, which only maxCostUsd needs")
		}
	}
	if c.roster.IsEmpty() {
		note("models", nil, usualProviders())
	}
	for i, err := range c.box.ConnectAll(ctx) {
		note("MCP server "+c.box.Config.Servers[i].Name, err, "")
	}
	for _, name := range c.box.Names() {
		if entry, _ := c.box.Entry(name); entry.Probe != nil {
			if c.box.IsHeld(name) {
				note("tool "+name, errors.New("it is held with its config"), "")
			} else if err := entry.Probe(); err != nil || c.box.IsFromConfig(name) {
				note("tool "+name, err, "")
			}
		}
	}
	_, err = readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Runs(ctx, 1) })
	note("store "+a.dir, err, "")
	for _, path := range manifests {
		j, err := a.prepare(ctx, c, path)
		if err == nil && c.roster.Unanswered(j.organism) != nil {
			err = errors.New("it calls a model, and nothing would answer; give --model, or an executor in " + config.FileName)
		}
		note("manifest "+path, err, "")
	}
	return findings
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
