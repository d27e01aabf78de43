package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	benchContract   = "morphogen.bench.config.v1"
	foundryContract = "morphogen.foundry.config.v1"
)

// A Host is what reading a config needs of the command line.
type Host interface {
	Load(manifest string) (*organism.Organism, error)
	// Hire is told of each team before any entrant has it.
	Hire(*Team) error
	// Reads is told of a file of cases, which no report may replace.
	Reads(path string)
	// Signature returns that of a tool.
	Signature(tool string) (value.Value, error)
	// Keep stores the files among the arguments for an organism, and returns them as it takes them.
	Keep(o *organism.Organism, args value.Value, folder string) (value.Value, error)
}

// Powers returns, by their places, the executors in a config that run commands
// or send keys. It reads no other file.
func Powers(config value.Value) value.Value {
	var powers value.Value
	var walk func(path string, v value.Value)
	walk = func(path string, v value.Value) {
		for name, spec := range v.Get("executors").Members() {
			if !strings.HasPrefix(spec.TextOrEmpty(), "scripted:") {
				powers = powers.With(path+"executors."+name, spec)
			}
		}
		if judge := v.Get("judge"); judge.Kind() == value.KindObject {
			walk(path+"judge.", judge)
		}
	}
	walk("", config)
	for i, system := range slices.Collect(config.Get("systems").Items()) {
		walk(fmt.Sprintf("systems[%d].", i), system)
	}
	return powers
}

type reader struct {
	*document.Checker
	host   Host
	folder string
	plan   *Plan
	faults []error        // of other files
	judges map[string]int // by how they were written
}

// ReadConfig reads a config, and the files that it names. It finds all that can
// be known to be wrong before anything is paid for.
func ReadConfig(doc *document.Document, kind Kind, host Host) (*Plan, error) {
	r := &reader{
		Checker: &document.Checker{Code: string(organism.ParseFailed)}, host: host,
		folder: filepath.Dir(doc.Name), plan: &Plan{Kind: kind}, judges: map[string]int{},
	}
	root, shared := doc.Root(), []string{"$schema", "contract", "cases", "judge", "prices"}
	contract := foundryContract
	if kind == Bench {
		contract = benchContract
	}
	if err := refuseOtherFile(root, kind); err != nil {
		return nil, err
	}
	r.OneOf(root.Get("contract"), contract)
	if kind == Bench && r.Object(root, append(shared, "systems")...) && r.Require(root, "cases", "systems") {
		r.systems(root.Get("systems"))
	} else if kind != Bench && r.Object(root, append(shared, "candidates", "generator", "search", "executors")...) && r.Require(root, "cases") {
		r.foundry(root)
	}
	r.plan.Prices = readPrices(root.Get("prices"), r.Checker).Value()
	judge := r.judge(root.Get("judge"), false)
	if r.err() == nil { // or every case would repeat the fault
		r.cases(root.Get("cases"), judge)
	}
	return r.plan, r.err()
}

// refuseOtherFile knows the files that are easily given in place of a config, whose every key would be a problem.
func refuseOtherFile(root document.Node, kind Kind) error {
	has := func(key string) bool { return !root.Get(key).Missing() }
	switch contract := root.Get("contract").Value.TextOrEmpty(); {
	case contract == reportContract:
		return root.Problem("this is a report, and not a config").WithHint(`read it with "morphogen bench inspect"`)
	case has("cells"):
		return root.Problem("this is a manifest, and not a config").WithHint(`a config names it beside some cases; "morphogen bench init FOLDER" writes an example`)
	case kind != Bench && (contract == benchContract || has("systems")):
		return root.Problem(`this is a config for "morphogen bench"`)
	case kind == Bench && (contract == foundryContract || !has("systems") && (has("candidates") || has("generator"))):
		return root.Problem(`this is a config for "morphogen foundry"`)
	}
	return nil
}

func (r *reader) err() error {
	err := r.Problems.Err()
	if problems, _ := errors.AsType[document.Problems](err); len(problems) > enough {
		err = fmt.Errorf("%w\nand more", problems[:enough])
	}
	return errors.Join(append(r.faults, err)...)
}

// blame puts an error that has no place of its own at a node.
func blame(n document.Node, err error) document.Problem {
	if p, ok := errors.AsType[document.Problem](err); ok && p.File == "" {
		return n.Problem("%s", p.Message).WithHint(p.Hint)
	}
	return n.Problem("%v", err)
}

func (r *reader) path(written string) string {
	if written = filepath.FromSlash(written); filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(r.folder, written)
}

// entrant returns nil if the manifest does not load.
func (r *reader) entrant(id string, manifest document.Node, team *Team) *Entrant {
	written := r.Text(manifest)
	if manifest.Value.Kind() != value.KindText {
		return nil
	}
	o, err := r.host.Load(r.path(written))
	if problems, ok := errors.AsType[document.Problems](err); ok && problems[0].Line > 0 {
		r.faults = append(r.faults, err)
		return nil
	} else if err != nil {
		r.Add(manifest.Problem("%v", err))
		return nil
	}
	return newEntrant(id, o, team)
}

func (r *reader) team(name string, executors document.Node) *Team {
	team, faults := &Team{Name: name, Models: map[string]string{}}, len(r.Problems)
	r.Object(executors)
	for _, name := range executors.WrittenKeys() {
		n, e := executors.Get(name), Executor{Name: name}
		switch scheme, rest, _ := strings.Cut(r.Text(n), ":"); {
		case name == "scripted" && scheme != "scripted":
			r.Add(n.KeyProblem("this name marks scripted answers in receipts").WithHint("choose another"))
		case strings.TrimSpace(rest) == "" || !slices.Contains([]string{"scripted", "cmd", "model", "gateway"}, scheme):
			r.Add(n.Problem("this is no executor").WithHint("write scripted:FILE, cmd:COMMAND or model:PROVIDER/ID"))
		case scheme == "scripted":
			e.Responses = r.path(strings.TrimSpace(rest))
		case scheme == "cmd":
			e.Command = rest
		default:
			e.Model = strings.TrimSpace(rest)
		}
		team.Executors = append(team.Executors, e)
	}
	if len(r.Problems) == faults {
		if err := r.host.Hire(team); err != nil {
			r.Add(executors.Problem("%v", err))
		}
	}
	return team
}

// id takes a number too, which is what YAML makes of "id: 7".
func (r *reader) id(n document.Node) string {
	if _, isNumber := n.Value.Int(); isNumber {
		return n.Value.String()
	}
	id := r.Text(n)
	if strings.TrimSpace(id) == "" && n.Value.Kind() == value.KindText {
		r.Add(n.Problem("the id is empty"))
	}
	return id
}

func (r *reader) count(list document.Node, least int) bool {
	fits := r.List(list) && list.Value.Len() >= least && list.Value.Len() <= maxEntrants
	if !fits && list.Value.Kind() == value.KindList {
		r.Add(list.Problem("there must be from %d to %d", least, maxEntrants))
	}
	return fits
}

func (r *reader) systems(list document.Node) {
	if !r.count(list, 1) {
		return
	}
	seen := map[string]bool{}
	for _, n := range list.Items() {
		if !r.Object(n, "id", "manifest", "executors") || !r.Require(n, "id", "manifest") {
			continue
		}
		id := r.id(n.Get("id"))
		if seen[id] {
			r.Add(n.Get("id").Problem("another system has the id %q", id))
		}
		seen[id] = true
		if e := r.entrant(id, n.Get("manifest"), r.team("system "+id, n.Get("executors"))); e != nil {
			r.plan.Entrants = append(r.plan.Entrants, e)
		}
	}
}

func (r *reader) foundry(root document.Node) {
	team, list := r.team("foundry", root.Get("executors")), root.Get("candidates")
	if list.Value.Len() == 0 && root.Get("generator").Missing() {
		r.Add(root.Problem("there is nothing to compare").WithHint("give candidates, a generator or both"))
	}
	if r.count(list, 0) {
		for _, n := range list.Items() {
			id := n.Value.TextOrEmpty()
			if name, isNamedSo := organism.IsManifestName(id); isNamedSo {
				id = name
			}
			e := r.entrant(id, n, team)
			if e == nil {
				continue
			}
			if i := slices.IndexFunc(r.plan.Entrants, func(other *Entrant) bool { return other.Manifest == e.Manifest || other.ID == id }); i >= 0 {
				r.Add(n.Problem("this repeats the candidate %s", r.plan.Entrants[i].ID))
			}
			r.plan.Entrants = append(r.plan.Entrants, e)
		}
	}
	if r.plan.Kind == Search || !root.Get("search").Missing() {
		r.Require(root, "generator", "search")
	}
	r.generator(root.Get("generator"), root.Get("search"), team)
}

func (r *reader) generator(n, search document.Node, team *Team) {
	if !r.Object(n, "manifest", "args", "output", "field", "tools") || !r.Require(n, "manifest", "output") {
		return
	}
	g := &Generator{Entrant: r.entrant("generator", n.Get("manifest"), team), Args: value.Object(), Output: r.Text(n.Get("output")), Field: r.Text(n.Get("field"))}
	if r.Object(n.Get("args")) {
		g.Args = n.Get("args").Value
	}
	if r.Object(search, "maxGenerations", "feedbackInput") && r.Require(search, "maxGenerations", "feedbackInput") {
		g.MaxGenerations, g.FeedbackInput = int(r.Int(search.Get("maxGenerations"), 1, maxGenerations)), r.Text(search.Get("feedbackInput"))
	}
	r.List(n.Get("tools"))
	for _, tool := range n.Get("tools").Items() {
		signature, err := r.host.Signature(r.Text(tool))
		if err != nil {
			r.Add(blame(tool, err))
		}
		g.Tools = g.Tools.With(tool.Value.TextOrEmpty(), signature)
	}
	if g.Entrant == nil {
		return
	}
	o := g.Entrant.Organism
	if outputPort(o, g.Output) == nil {
		r.Add(n.Get("output").Problem("the generator has no output %q", g.Output).WithHint(document.Suggest(g.Output, names(o.Outputs))))
	}
	var unkept error
	g.Args, unkept = r.host.Keep(o, g.Args, r.folder)
	if err := cmp.Or(unkept, takes(o, g.args(value.Null()))); err != nil {
		r.Add(blame(n, err))
	}
	r.plan.Generator = g
}

// judge returns the number of the judge that a node describes, or 0 for none.
// Only a config may name executors, so a case, which may come from another file, gives an expression.
func (r *reader) judge(n document.Node, ofCase bool) int {
	if n.Missing() {
		return 0
	}
	if number, known := r.judges[n.Value.String()]; known {
		return number
	}
	judge := new(Judge)
	var err error
	if ofCase || n.Value.Kind() != value.KindObject {
		if judge.Expr = r.Text(n); n.Value.Kind() == value.KindText {
			err = judge.compile()
		}
		if err != nil && !ofCase && slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(judge.Expr)) {
			err = document.Problem{Message: "a text is read as a CEL expression", Hint: "for an organism, write {manifest: " + judge.Expr + "}"}
		}
	} else if r.Object(n, "manifest", "executors") && r.Require(n, "manifest") {
		if judge.Entrant = r.entrant("judge", n.Get("manifest"), r.team("judge", n.Get("executors"))); judge.Entrant != nil {
			err = judge.checkInterface()
		}
	}
	if err != nil {
		r.Add(blame(n, err))
	}
	r.plan.Judges = append(r.plan.Judges, judge)
	r.judges[n.Value.String()] = len(r.plan.Judges)
	return len(r.plan.Judges)
}
