package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/agentlayer"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/roster"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// openChat returns the tabs of the working folder, for a process that stays at
// their gates. Their turns take those of the flags that run has.
func (a *app) openChat(ctx context.Context, flags *pflag.FlagSet, events *bus.Bus) (*chat.Chat, error) {
	return a.newChat(ctx, chatEngine{launcher: newLauncher(ctx, a, flags)}, events)
}

// openChatOnce is openChat for a command that ends. A turn shows its progress and
// asks at its gates as a run does, or else pauses there. finish waits for the
// morphs' triggers that the turns have fired, and says what those asked for.
func (a *app) openChatOnce(ctx context.Context, flags *pflag.FlagSet) (_ *chat.Chat, finish func(), _ error) {
	runtime, err := a.morphRuntime(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, err := a.newChat(ctx, chatEngine{launcher: newLauncher(ctx, a, flags), once: true}, runtime.Bus)
	if err != nil {
		return nil, nil, err
	}
	unheard := runtime.Subscribe(func(u morphs.Update) {
		for _, effect := range u.Effects {
			notice("%s", view.Flat(morphs.Describe(effect)))
		}
	})
	unwarned := runtime.Bus.Subscribe(func(e bus.Event) {
		if e.Kind == bus.Notice && e.Morph == "" {
			notice("warning: %s", view.Flat(e.Text))
		}
	})
	settle := runtime.Listen()
	return c, func() { c.Close(); settle(); unwarned(); unheard() }, nil
}

func (a *app) newChat(ctx context.Context, engine chatEngine, events *bus.Bus) (*chat.Chat, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s, err := a.openStore()
	if err != nil {
		return nil, err
	}
	if engine.catalog, err = a.catalog(); err != nil {
		return nil, err
	}
	return chat.New(ctx, chat.Config{Store: s, Bus: events, Engine: engine, Folder: folder, UserFolders: library.UserFolders(), Unattended: engine.once})
}

// A chatEngine is a chat's way to the models, tools and agent layer that run has.
type chatEngine struct {
	*launcher
	catalog *morphs.Catalog
	once    bool
}

func (e chatEngine) IsTrusted() bool {
	listing, err := e.catalog.List()
	return err == nil && listing.Trusted
}

// Hire keeps the morphs' secrets out of the turn, whose commands could print one.
func (e chatEngine) Hire() (chat.Crew, error) {
	keys, err := feed.UserKeys()
	if err != nil {
		return nil, err
	}
	c, err := e.hire()
	if err != nil {
		return nil, err
	}
	if err := keys.Teach(c.Secrets()); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (e chatEngine) hire() (*chatCrew, error) {
	errand, err := e.newErrand(e.flags)
	if err != nil {
		return nil, err
	}
	crew, err := errand.hire(&errand.job)
	if err != nil {
		errand.close()
		return nil, err
	}
	return &chatCrew{e, errand, crew}, nil
}

func (e chatEngine) Models() (models []chat.Model) {
	c, err := e.hire()
	if err != nil {
		return nil // Model says why
	}
	defer c.Close()
	for _, executor := range c.crew.roster.Executors {
		if !slices.ContainsFunc(models, func(m chat.Model) bool { return m.Name == executor.Name }) {
			models = append(models, c.describe(executor.Name))
		}
	}
	return models
}

func (e chatEngine) Model(name string) chat.Model {
	c, err := e.hire()
	if err != nil {
		return chat.Model{Name: name, Unready: err}
	}
	defer c.Close()
	return c.describe(name)
}

type chatCrew struct {
	engine chatEngine
	errand *errand
	crew   *crew
}

func (c *chatCrew) Close()                  { c.errand.close() }
func (c *chatCrew) Secrets() *secret.Keeper { return c.crew.box.Secrets }

// rosterFor returns a roster whose default is the named model.
func (c *chatCrew) rosterFor(name string) (*roster.Roster, error) {
	r := c.crew.roster
	if name == "" || name == view.Scripted && r.Responses != nil {
		if r.IsEmpty() {
			return nil, chat.ErrNoModel
		}
		return r, nil
	}
	i := slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(r.Executors, func(e config.Executor) bool { return e.Model == name })
	}
	if i >= 0 {
		return r.Only(r.Executors[i]), nil
	}
	chosen, err := roster.Named(c.crew.box, name, c.crew.flags.answers.agent)
	return r.Only(chosen), err
}

func (c *chatCrew) describe(name string) chat.Model {
	const usualWindow = 128_000
	r, err := c.rosterFor(name)
	switch {
	case err != nil:
		return chat.Model{Name: name, Unready: err}
	case !r.IsLive():
		return chat.Model{Name: view.Scripted, Window: usualWindow}
	}
	e := &r.Executors[0]
	provider, _, _ := strings.Cut(e.Model, "/")
	window := cmp.Or(e.ContextWindow, map[string]int64{"anthropic": 200_000, "ollama": 32_000}[provider], usualWindow)
	return chat.Model{Name: e.Name, ID: e.Model, Window: window, Unready: r.Unusable(e)}
}

func (c *chatCrew) Tools(ctx context.Context) (entries []tools.Entry, servers []chat.Server) {
	box := c.crew.box
	for i, err := range box.ConnectAll(ctx) {
		servers = append(servers, chat.Server{Name: box.Config.Servers[i].Name, Err: err})
	}
	for _, name := range box.Names() {
		if entry, _ := box.Entry(name); entry.Source != "built in" && !box.IsHeld(name) {
			entries = append(entries, entry)
		}
	}
	return entries, servers
}

func (c *chatCrew) Staff(ctx context.Context, o *organism.Organism, model string) (scheduler.Host, error) {
	r, err := c.rosterFor(model)
	if err != nil {
		return scheduler.Host{}, err
	}
	c.crew.box.Locate = c.locate // for an outside agent
	j, err := c.errand.staffWith(ctx, &crew{c.crew.flags, c.crew.box, r}, o, nil, nil)
	if err != nil {
		return scheduler.Host{}, err
	}
	return j.host, nil
}

func (c *chatCrew) locate(string) (string, error) { return os.Getwd() }

func (c *chatCrew) Govern(ctx context.Context, o *organism.Organism, host *scheduler.Host, s chat.Session) (*organism.Organism, error) {
	layer, err := c.engine.app.agentLayer(ctx)
	if err != nil {
		return nil, err
	}
	session := agentlayer.Session{Mode: string(s.Mode), Prompt: s.Message, Locate: c.locate}
	if s.Desk != nil {
		session.Desk = &agentlayer.Desk{Morph: s.Desk.Morph, ID: s.Desk.ID, Title: s.Desk.Title}
	}
	session.OpenDesk = func(ctx context.Context, d agentlayer.Desk) error {
		_, err := s.Start(ctx, chat.Order{
			Desk: chat.Desk{Morph: d.Morph, ID: d.ID, Title: d.Title}, Prompt: d.Prompt,
			Settings: chat.Settings{Mode: chat.Mode(d.Mode), Model: d.Model, Skills: d.Skills},
		})
		return err
	}
	if s.Resumed {
		return o, layer.Resume(o, host, session)
	}
	return layer.Govern(o, host, session)
}

func (c *chatCrew) Private(ctx context.Context) ([]string, error) {
	layer, err := c.engine.app.agentLayer(ctx)
	if err != nil {
		return nil, err
	}
	return layer.HiddenFiles()
}

func (c *chatCrew) Specialist(ctx context.Context) (chat.Specialist, error) {
	return c.engine.app.specialist(ctx)
}

func (c *chatCrew) Start(ctx context.Context) (*store.Journal, error) {
	return c.errand.startJournal(ctx, launch{note: newLaunchNote(c.errand.flags, c.Secrets())})
}

// Adopt refuses a run that came with a cloned store, since its journal could hold
// any command as approved.
func (c *chatCrew) Adopt(ctx context.Context, run string) (*store.Journal, error) {
	journal, err := c.errand.store.Adopt(ctx, run)
	if err != nil {
		return nil, err
	}
	sealed, err := c.errand.store.Launch(ctx, run)
	if _, signed := c.errand.openSigned(sealed, run); err == nil && !signed {
		err = fmt.Errorf("the run %s began in another store or as another user, so it is not resumed; send the message again", run)
	}
	if err != nil {
		journal.Close()
		return nil, err
	}
	return journal, nil
}

func (c *chatCrew) Drive(ctx context.Context, o *organism.Organism, host scheduler.Host, args value.Value, journal *store.Journal) (*receipt.Receipt, error) {
	j := &job{organism: o, host: host, isSlow: true}
	if c.engine.once {
		defer c.engine.app.watch(ctx, j, c.crew.flags, journal.ID())()
	}
	run, err := drive(ctx, o, j.host, args, journal)
	return run.receipt, cmp.Or(err, run.unsaved)
}

// awaitTurn waits for a tab's turn, says how it stands, and returns the exit
// status that this calls for.
func (a *app) awaitTurn(ctx context.Context, c *chat.Chat, id string) (chat.Tab, error) {
	tab, err := c.Wait(context.WithoutCancel(ctx), id) // an interrupt pauses it
	if err != nil || tab.Turns == 0 {
		return tab, err
	}
	card := tab.Card()
	a.stderr.line("%s", view.Flat(view.Joined(fmt.Sprintf("the tab %q is %s", tab.Title(), tab.Status), card.Progress, card.Cost, card.Said)))
	for _, question := range tab.Questions {
		a.stderr.line("  morphogen approve %s %s --choice approve | reject --resume", tab.Run, question.Gate)
	}
	switch {
	case tab.Status == chat.Paused:
		a.stderr.line(`see "morphogen gates", and go on with "morphogen resume %s" or in the studio`, tab.Run)
		if ctx.Err() != nil {
			return tab, exitInterrupted
		}
		return tab, exitWaiting
	case tab.Run != "":
		a.stderr.line(`see "morphogen show %s"`, tab.Run)
	}
	if tab.Status == chat.Failed {
		return tab, exitFailed
	}
	return tab, nil
}

// resumeTurn goes on with a run that is a tab's, so that its transcript does too.
// It reports whether the run is one.
func (a *app) resumeTurn(ctx context.Context, run string, note []byte, f *runFlags, flags *pflag.FlagSet) (isTurn bool, _ error) {
	c, err := chat.New(ctx, chat.Config{Store: a.store})
	if err != nil {
		return true, err
	}
	tab, isTurn := c.TabOf(run)
	if c.Close(); !isTurn || tab.Status != chat.Paused {
		return false, nil
	}
	if err := a.restoreFlags(note, run, flags); err != nil {
		return true, fmt.Errorf("%s: %w", run, err)
	}
	key, err := readSigningKey(f.sign)
	if err != nil {
		return true, err
	}
	ctx, leave := interruptible(ctx)
	defer leave()
	c, finish, err := a.openChatOnce(ctx, flags)
	if err != nil {
		return true, err
	}
	defer finish()
	if err := c.Resume(ctx, tab.ID); err != nil {
		return true, err
	}
	_, status := a.awaitTurn(ctx, c, tab.ID)
	ctx = context.WithoutCancel(ctx)
	r, err := desk{a}.Receipt(ctx, run)
	if err == nil {
		err = a.deliver(ctx, r, f.output, key)
	}
	return true, cmp.Or(err, status)
}
