package morphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// Confirmation is a call that waits at its gate. It is an ordinary waiting run, so
// "morphogen gates" and the studio list it too.
type Confirmation struct {
	Run      string `json:"run"`
	Morph    string `json:"morph"`
	Name     string `json:"name"` // the morph's
	Tab      string `json:"tab,omitzero"`
	Question string `json:"question"`
	// Request is what would be sent: {method, url, headers?, body?}, with no credential filled in.
	Request value.Value `json:"request"`

	asked time.Time
}

func (c Confirmation) String() string {
	field := func(name string) string {
		return cmp.Or(c.Request.Get(name).TextOrEmpty(), c.Request.Get(name).String())
	}
	return view.Joined(c.Question, strings.TrimSpace(field("method")+" "+field("url")), field("body"))
}

// call runs the organism of a call. One with a gate is journalled, and left waiting.
func (e *errand) call(ctx context.Context, call viewtree.Call, ofTrigger bool) error {
	m, kind := e.morph, grantCall
	if ofTrigger {
		kind = grantTrigger
	}
	if !m.mayUse(kind) {
		withheld := m.withheld("its calls")
		if e.report == nil && !ofTrigger { // a trigger would say so again and again
			return withheld
		}
		e.remark(withheld)
		return nil
	}
	o, err := m.callOrganism(call.Organism)
	if err != nil {
		return err
	}
	args := compile.DataArgs(call.Data)
	if !slices.ContainsFunc(o.Cells, func(c organism.Cell) bool { return c.Kind == organism.KindGate }) {
		run, r, err := e.request(ctx, m, o, "call", args, e.requestTools(m))
		if err != nil {
			return err
		}
		return e.afterCall(ctx, run, r)
	}
	journal, err := e.Store.Start(ctx, store.NewRunID(), "", []byte(callNote+m.ID))
	if err != nil {
		return err
	}
	return e.drive(ctx, o, args, journal, nil)
}

func (e *errand) remark(err error) {
	if e.report != nil {
		e.report.Withheld = append(e.report.Withheld, err.Error())
	}
}

func (m *Morph) callOrganism(digest string) (*organism.Organism, error) {
	p, err := m.Program()
	if err != nil {
		return nil, err
	}
	if p.Calls[digest] == nil {
		return nil, fmt.Errorf("the morph %s has changed, and no longer makes this call", m.ID)
	}
	return p.Calls[digest], nil
}

// request runs an organism that never waits, and stores the run.
func (r *Runtime) request(
	ctx context.Context, m *Morph, o *organism.Organism, title string, args value.Value, tools map[string]scheduler.Executor,
) (run string, _ *receipt.Receipt, err error) {
	e := store.Event{ID: store.NewRunID(), Source: requestsOf(m.ID), Title: m.Name + ": " + title, Started: r.Catalog.now()}
	if e.Receipt, err = scheduler.Run(ctx, o, args, scheduler.Host{Tools: tools, RunID: e.ID}); err != nil {
		return "", nil, err
	}
	if e.Receipt.Outcome == receipt.Waiting {
		return "", nil, ctx.Err() // which ended before anything was sent
	}
	return e.ID, e.Receipt, r.Store.Record(context.WithoutCancel(ctx), e)
}

// drive takes a journalled call as far as it goes. decision, unless it is nil, answers its gate.
func (e *errand) drive(ctx context.Context, o *organism.Organism, args value.Value, journal *store.Journal, decision scheduler.Executor) error {
	defer journal.Close()
	m, run := e.morph, journal.ID()
	var gate *scheduler.Request
	r, err := scheduler.Run(ctx, o, args, scheduler.Host{
		Tools: e.requestTools(m), Gate: decision, Journal: journal, RunID: run,
		Waiting: func(request *scheduler.Request) {
			if request.Kind.IsDecision() {
				gate = request
			}
		},
	})
	if r != nil {
		err = errors.Join(err, journal.Finish(context.WithoutCancel(ctx), o.Manifest, r))
	}
	journal.Close()
	switch {
	case err != nil:
		return err
	case r.Outcome != receipt.Waiting:
		e.setConfirmation(m, run, nil)
		return e.afterCall(ctx, run, r)
	case gate == nil:
		return fmt.Errorf(`the call has not ended; see "morphogen gates %s"`, run)
	}
	shown := gate.Body.Get("context").Get("inputs")
	asked := Confirmation{
		Run: run, Morph: m.ID, Name: m.Name, Tab: e.tab, asked: e.Catalog.now(),
		Question: cmp.Or(shown.Get("question").TextOrEmpty(), gate.Question.Prompt), Request: shown.Get("request"),
	}
	if e.setConfirmation(m, run, &asked); e.report != nil {
		e.report.Waiting = append(e.report.Waiting, asked)
	}
	return nil
}

func (e *errand) afterCall(ctx context.Context, run string, r *receipt.Receipt) error {
	outcome, failure := outcomeOf(r)
	d := done{Outcome: outcome, run: run}
	for _, effect := range r.Effects {
		if e.report != nil && effect.Kind == receipt.KindTool {
			status, _ := effect.Output.Get("status").Int()
			e.report.Calls = append(e.report.Calls, Sent{run, int(status), effect.Error})
		}
	}
	if e.note(d); failure != nil {
		return fmt.Errorf("the call failed: %w", failure)
	}
	return e.followUp(ctx, d)
}

func (r *Runtime) setConfirmation(m *Morph, run string, c *Confirmation) {
	r.mu.Lock()
	if delete(r.confirmations, run); c != nil {
		r.confirmations[run] = *c
	}
	r.mu.Unlock()
	r.publish(Update{Morph: m})
}

// Confirmations lists the calls that this runtime has started and that still wait, oldest first.
func (r *Runtime) Confirmations(ctx context.Context) ([]Confirmation, error) {
	r.mu.Lock()
	asked := slices.SortedFunc(maps.Values(r.confirmations), func(a, b Confirmation) int {
		return cmp.Or(a.asked.Compare(b.asked), strings.Compare(a.Run, b.Run))
	})
	r.mu.Unlock()
	if len(asked) == 0 {
		return nil, nil
	}
	revisions, err := r.Store.Revisions(ctx) // another process may have ended some
	return slices.DeleteFunc(asked, func(c Confirmation) bool { return revisions[c.Run] == 0 }), err
}

// callNote starts the launch note of a call's run, and the morph's id ends it.
const callNote = "morph call "

// IsCall reports whether a run's launch note is that of a morph's call, which only
// [Runtime.Resume] can go on with.
func IsCall(launchNote []byte) bool { return strings.HasPrefix(string(launchNote), callNote) }

// Confirm gives the user's answer to a call that waits, and returns when it has ended.
func (r *Runtime) Confirm(ctx context.Context, run string, send bool) (*Report, error) {
	answer := scheduler.Answer{Output: value.Text(organism.Reject), Executor: "person"}
	if send {
		answer.Output = value.Text(organism.Approve)
	}
	if current, err := user.Current(); err == nil {
		answer.By = current.Username
	}
	return r.resume(ctx, run, func(context.Context, *scheduler.Request) (scheduler.Answer, error) { return answer, nil })
}

// Resume goes on with a call whose gate has been decided in the store.
func (r *Runtime) Resume(ctx context.Context, run string) (*Report, error) {
	return r.resume(ctx, run, nil)
}

// resume runs the call as the morph now has it, and not as the store does: that
// may have come with a clone.
func (r *Runtime) resume(ctx context.Context, run string, decision scheduler.Executor) (*Report, error) {
	if r.Catalog.forAgent {
		return nil, ErrUsersOwn
	}
	note, err := r.Store.Launch(ctx, run)
	if err != nil || !IsCall(note) {
		return nil, fmt.Errorf("%s is no call of a morph", run)
	}
	journal, err := r.Store.Adopt(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", run, err)
	}
	defer journal.Close()
	m, err := r.live(strings.TrimPrefix(string(note), callNote))
	if err == nil && !m.mayUse(grantCall) {
		err = m.withheld("its calls")
	}
	var o *organism.Organism
	if err == nil {
		o, err = m.callOrganism(journal.Header.ManifestDigest.String())
	}
	if err != nil {
		defer r.setConfirmation(m, run, nil)
		return nil, errors.Join(fmt.Errorf("the call is dropped: %w", err), drop(ctx, journal))
	}
	r.mu.Lock()
	tab := r.confirmations[run].Tab
	r.mu.Unlock()
	return r.reporting(ctx, m, func(e *errand) error {
		e.tab = tab
		return e.drive(ctx, o, journal.Header.Args, journal, decision)
	})
}

// drop ends a call that can no longer be made. Its run has no tool, so nothing is sent.
func drop(ctx context.Context, journal *store.Journal) error {
	o, err := verify.Organism(journal.Header, cells.Builtins())
	if err != nil {
		return err
	}
	r, err := scheduler.Run(ctx, o, journal.Header.Args, scheduler.Host{Journal: journal, Gate: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
		return scheduler.Answer{}, errors.New("the morph no longer makes this call")
	}})
	if err != nil {
		return err
	}
	return journal.Finish(ctx, o.Manifest, r)
}

// hostname reads a URL whose path and query may have holes, or a bare host and port.
func hostname(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	address = address[:strings.IndexAny(address+"/", "/?#")]
	return strings.ToLower((&url.URL{Host: address}).Hostname())
}

// permit says what of the world a morph may have.
func (m *Morph) permit() feed.Permit {
	permit := feed.Permit{Trusted: m.Trusted}
	if p, err := m.Program(); err == nil && m.mayUse(grantCredential) {
		permit.Sends = func(credential feed.Credential, host string) bool {
			return slices.ContainsFunc(p.Reach().Requests, func(to compile.Destination) bool {
				return strings.EqualFold(hostname(to.Host), host) && slices.Contains(to.Credentials, string(credential))
			})
		}
	}
	return permit
}
