package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// roleOutputTokens is for a model whose executor sets no limit: a plan or a
// whole file needs more than the usual default.
const roleOutputTokens = 16000

// A team is a pipeline, with the tools and the executors that flags give it.
type team struct {
	*crew
	organism *organism.Organism
	project  *project
	roles    []pipeline.Role
	uncast   []string // the roles that nothing would answer
}

// gatherTeam takes the manifests of recorded, or if that is nil those of the flags.
func (a *app) gatherTeam(ctx context.Context, f *pipelineFlags, repo *forge.Repo, recorded *receipt.Receipt) (t team, err error) {
	if t.crew, err = a.hire(&f.job); err != nil {
		return t, err
	}
	t.box.Add(repo.Tools()...)
	t.box.Locate = repo.Locate
	if t.project, err = a.newProject(ctx, ".", f.job.sources); err != nil {
		return t, err
	}
	switch {
	case recorded != nil:
		if t.organism, err = replay.Organism(recorded); err == nil {
			err = t.box.Reconnect(ctx, recorded)
		}
	case f.manifests != "":
		t.organism, t.project, err = a.load(ctx, filepath.Join(f.manifests, pipeline.RootFile), f.job.sources, t.box)
	default:
		var registry *organism.Registry
		if registry, err = t.box.Registry(); err == nil {
			t.organism, err = pipeline.Load(registry)
		}
	}
	if err != nil {
		return t, err
	}
	if !t.organism.Manifest.Value.Get("key").Equal(value.Text(pipeline.Key)) {
		return t, fmt.Errorf("%s must keep its key, %s", pipeline.RootFile, pipeline.Key)
	}
	t.roles = pipeline.Roles(t.organism)
	return t, t.castRoles(f)
}

// castRoles gives each role the model of its --role, or else the executor that
// has its name, or else the default one.
func (t *team) castRoles(f *pipelineFlags) error {
	r, names := t.roster, make([]string, len(t.roles))
	for i, role := range t.roles {
		names[i] = role.Name
		r.AddRole(role.Name)
	}
	if r.IsEmpty() {
		t.uncast = slices.Clone(names)
	}
	for _, pair := range f.roles {
		role, model, _ := strings.Cut(pair, "=")
		if !slices.Contains(names, role) {
			return fmt.Errorf("--role %s: there is no such role; %s", pair, cmp.Or(document.Suggest(role, names), `see "morphogen pipeline team"`))
		}
		e, err := roster.Named(t.box, model, f.job.answers.agent)
		if err != nil {
			return fmt.Errorf("--role %s: %w", pair, err)
		}
		r.Assign(role, e)
		t.uncast = slices.DeleteFunc(t.uncast, func(name string) bool { return name == role })
	}
	for i := range r.Executors {
		r.Executors[i].MaxOutputTokens = cmp.Or(r.Executors[i].MaxOutputTokens, roleOutputTokens)
	}
	return nil
}

// staffPipeline finds out all that can be known to be wrong before any call is made.
func (p *pipelineProject) staffPipeline(ctx context.Context, recorded *receipt.Receipt) (*crew, *job, error) {
	f := p.flags
	t, err := p.gatherTeam(ctx, f, p.repo, recorded)
	switch {
	case err != nil:
		return nil, nil, err
	case len(t.uncast) > 0:
		return nil, nil, fmt.Errorf("no model is set for %s; give --model PROVIDER/ID or --agent pi, or name an executor in %s", some(t.uncast), config.FileName)
	case f.checkTimeout <= 0:
		return nil, nil, errors.New("--check-timeout must be a time such as 90s or 20m")
	}
	p.repo.Secrets, p.repo.TimeLimit, p.repo.Env = t.box.Secrets, f.checkTimeout, map[string]string{}
	for _, name := range f.checkEnv {
		if p.repo.Env[name] = t.box.Secrets.Name(name); p.repo.Env[name] == "" {
			return nil, nil, fmt.Errorf("--check-env %s: the variable is not set", name)
		}
	}
	j, err := p.staff(ctx, t.crew, t.organism, t.project)
	if responses := t.roster.Responses; err == nil && responses != nil {
		j.host.Model = freeIfScripted(j.host.Model)
		if !responses.HasSharedQueues() {
			j.host.Concurrency = f.job.concurrency
		}
	}
	return t.crew, j, err
}

// freeIfScripted keeps the pipeline's budget from estimating tokens that no model used.
func freeIfScripted(execute scheduler.Executor) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		answer, err := execute(ctx, r)
		if answer.Executor == view.Scripted {
			answer.Usage = new(scheduler.Usage)
		}
		return answer, err
	}
}

// A member is a line of pipeline team.
type member struct {
	pipeline.Role
	Model string `json:"model"` // "" if none is set
}

func (a *app) pipelineTeamCommand() *cobra.Command {
	var f pipelineFlags
	cmd := &cobra.Command{
		Use:   "team",
		Short: "List the roles, with the model and the tools of each",
		Args:  operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			members, err := a.listTeam(cmd.Context(), &f)
			if err != nil {
				return err
			}
			if a.json {
				return report(a.stdout, members)
			}
			rows := [][]string{{"PHASE", "ROLE", "MODEL", "TOOLS"}}
			for _, m := range members {
				tools := strings.NewReplacer("workspace.", "", "pipeline.", "").Replace(strings.Join(m.Tools, " "))
				rows = append(rows, []string{string(m.Phase), m.Name, cmp.Or(m.Model, "none"), tools})
			}
			a.stdout.table(rows)
			return nil
		},
	}
	f.addFlags(cmd) // all of those of a run, so that one list serves both
	return cmd
}

// listTeam describes the team of the project's pipeline, or else the one that a new run would have.
func (a *app) listTeam(ctx context.Context, f *pipelineFlags) (members []member, err error) {
	if _, outside := a.enterProject(ctx, f.set); outside == nil {
		p := &pipelineProject{app: a, flags: f}
		var found bool
		if p.current, found, err = a.currentPipeline(ctx); found {
			_, err = p.recallFlags(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	t, err := a.gatherTeam(ctx, f, nil, nil)
	for _, role := range t.roles {
		m := member{Role: role}
		if e := t.roster.For(organism.Route{Preset: role.Name}); e != nil && !slices.Contains(t.uncast, role.Name) {
			m.Model = e.String()
		} else if t.roster.Responses != nil {
			m.Model = view.Scripted
		}
		members = append(members, m)
	}
	return members, err
}
