package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/view"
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
	return chat.New(ctx, chat.Config{
		Store: s, Bus: events, Engine: engine, Folder: folder, UserFolders: library.UserFolders(), Notes: notesIn(s), Unattended: engine.once,
	})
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
