package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// An example is the path of a manifest, beside which stand files of the same name.
type example string

// beside returns NAME.KIND.json, or "" if there is none.
func (e example) beside(kind string) string {
	name, _ := organism.IsManifestName(string(e))
	for _, extension := range []string{".json", ".yaml", ".yml"} {
		path := name + "." + kind + extension
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return ""
}

// hireFor uses no config, so that an example stays offline.
func (a *app) hireFor(e example, s sources) (*crew, error) {
	s.transports = cmp.Or(e.beside("transports"), s.transports)
	return a.hire(&jobFlags{
		sources: s, tools: toolFlags{file: e.beside("tools"), Options: toolbox.Options{WithoutConfig: true}},
		answers: answers{responses: e.beside("responses")}, concurrency: 1,
	})
}

func (a *app) prepareExample(ctx context.Context, e example, s sources) (*job, error) {
	c, err := a.hireFor(e, s)
	if err != nil {
		return nil, err
	}
	return a.prepare(ctx, c, string(e))
}

type suiteFlags struct {
	sources sources
	trust   bool
}

func (a *app) suiteCommand() *cobra.Command {
	var f suiteFlags
	cmd := &cobra.Command{
		Use:   "suite [FOLDER]",
		Short: "Run and verify each example in a folder, offline",
		Long: `Run each NAME.morphogen.json or .yaml in a folder, by default ./examples, and replay
its receipt. It takes NAME.args.json, NAME.responses.json, NAME.tools.json and
NAME.transports.json where they exist. With NAME.cache.json it is run again, and
every answer must then come from the cache. Each has a store that is thrown away.`,
		Args: operands(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.suite(cmd.Context(), append(args, "examples")[0], f)
		},
	}
	f.sources.addFlags(cmd)
	cmd.Flags().BoolVar(&f.trust, "trust", false, "let the examples' tools files run their commands")
	return cmd
}

type exampleResult struct {
	Name    string       `json:"name"`
	Status  string       `json:"status"` // ok, failed or skipped
	Receipt value.Digest `json:"receipt,omitzero"`
	Detail  string       `json:"detail,omitzero"`
}

func skippedFor(lacking string) exampleResult {
	return exampleResult{Status: "skipped", Detail: "it loads, and has no file of " + lacking}
}

func (a *app) suite(ctx context.Context, folder string, f suiteFlags) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("%w; name a folder of examples", err)
	}
	var results []exampleResult
	counts, rows := map[string]int{}, [][]string{{"EXAMPLE", "STATUS", "RECEIPT", ""}}
	for _, entry := range entries {
		name, isManifest := organism.IsManifestName(entry.Name())
		if !isManifest || entry.IsDir() {
			continue
		}
		result, err := a.tryExample(ctx, example(filepath.Join(folder, entry.Name())), f)
		if result.Name = name; err != nil {
			result.Status, result.Detail = "failed", err.Error()
		}
		counts[result.Status]++
		results, rows = append(results, result), append(rows, []string{name, result.Status, short(result.Receipt), result.Detail})
	}
	if len(results) == 0 {
		return fmt.Errorf("%s holds no NAME.morphogen.json or .yaml", folder)
	}
	ok := counts["failed"] == 0 && counts["ok"] > 0
	if a.json || !a.stdout.isTerminal {
		err = report(a.stdout, struct {
			OK       bool            `json:"ok"`
			Examples []exampleResult `json:"examples"`
		}{ok, results})
	} else {
		a.stdout.table(rows)
	}
	if a.stderr.line("%d ok, %d failed, %d skipped", counts["ok"], counts["failed"], counts["skipped"]); err == nil && !ok {
		return exitFailed
	}
	return err
}

func (a *app) tryExample(ctx context.Context, e example, f suiteFlags) (result exampleResult, err error) {
	if err := refuseCommands(e.beside("tools"), f.trust); err != nil {
		return result, err
	}
	dir, err := os.MkdirTemp("", "morphogen-suite-")
	if err != nil {
		return result, err
	}
	apart := &app{stdout: a.stdout, stderr: a.stderr, dir: dir}
	defer os.RemoveAll(dir)
	defer apart.close()

	c, err := apart.hireFor(e, f.sources)
	if err != nil {
		return result, err
	}
	o, p, err := apart.load(ctx, string(e), c.flags.sources, c.box)
	switch {
	case err != nil:
		return result, err
	case e.beside("args") == "" && o.RequireArgs(value.Object()) != nil:
		return skippedFor("arguments"), nil
	case c.roster.Unanswered(o) != nil:
		return skippedFor("responses"), nil
	}
	j, err := apart.staff(ctx, c, o, p)
	if err != nil {
		return result, err
	}
	args, err := (&arguments{file: e.beside("args")}).read(o, apart.fileKeeper(ctx, c.box.Secrets))
	if err = cmp.Or(err, apart.govern(ctx, c, j)); err != nil {
		return result, err
	}
	r, _, err := apart.runVerified(ctx, j, args)
	if r != nil && r.Outcome == receipt.Waiting && e.beside("responses") == "" {
		return skippedFor("responses"), nil
	}
	if r != nil {
		result = exampleResult{Status: "ok", Receipt: r.Digest}
	}
	if err != nil || e.beside("cache") == "" {
		return result, err
	}
	if j, err = apart.prepareExample(ctx, e, f.sources); err != nil {
		return result, err
	}
	_, asked, err := apart.runVerified(ctx, j, args)
	if result.Detail = "and again from the cache"; err == nil && asked > 0 {
		err = fmt.Errorf("run again, it made %s that the cache did not answer", view.Count(asked, "call"))
	}
	return result, err
}

// refuseCommands holds a tools file that was found, and not named.
func refuseCommands(tools string, trusted bool) error {
	if tools == "" || trusted {
		return nil
	}
	doc, err := readDocument(tools)
	if err != nil {
		return err
	}
	for name, tool := range doc.Root().Members() {
		if name != "$schema" && !strings.HasPrefix(tool.Get("exec").Value.TextOrEmpty(), "scripted:") {
			return fmt.Errorf("%s: the tool %s is not scripted; read the file, and then add --trust", tools, name)
		}
	}
	return nil
}

// runVerified runs an example behind the cache, and counts the calls that got past that.
func (a *app) runVerified(ctx context.Context, j *job, args value.Value) (_ *receipt.Receipt, asked int64, _ error) {
	if err := a.furnish(ctx, j); err != nil {
		return nil, 0, err
	}
	var calls atomic.Int64
	if model := j.host.Model; model != nil {
		j.host.Model = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			calls.Add(1)
			return model(ctx, r)
		}
	}
	cache := reuse.Cache{Shelf: a.store, Model: func(r *scheduler.Request) value.Value { return value.Text(r.Path) }, Bypass: func(string) bool { return false }}
	cache.Wrap(&j.host)
	r, err := scheduler.Run(ctx, j.organism, args, j.host)
	if err != nil {
		return nil, 0, err
	}
	if r.Outcome != receipt.Complete {
		return r, 0, errors.New(evidence.WhyIncomplete(r))
	}
	verdict, err := verify.Receipt(r, cells.Builtins())
	if err == nil {
		err = verdict.Err()
	}
	return r, calls.Load(), err
}
