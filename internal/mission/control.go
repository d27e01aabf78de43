package mission

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Actions are what mission control acts through.
type Actions struct {
	// Decide records an answer. The first one stands.
	Decide func(gate *scheduler.Request, choice, note string) error
	// GateURL is the page of whatever waits. It is empty if there is no studio.
	GateURL string
	// Browse opens that page, or the pipeline's if nothing waits.
	Browse func() error
}

// Control takes over the terminal until ctx ends or the person leaves. It reports
// whether they left a run that is at work, and not one that waits for them.
func (w *Watch) Control(ctx context.Context, actions Actions) (interrupted bool, err error) {
	c := &control{look: w.now, tree: w.progress.Tree, actions: actions, Palette: terminal.UsersPalette(), moment: w.now()}
	program := tea.NewProgram(c, tea.WithOutput(os.Stderr), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	_, err = program.Run()
	return c.left && (c.ballot == nil || c.ballot.cast), err
}

type page string

const (
	dashboardPage page = "Dashboard"
	gatePage      page = "Gate"
	specPage      page = "Spec"
	recoveryPage  page = "Recovery"
	cellsPage     page = "Cells"
)

type control struct {
	terminal.Palette
	moment
	look    func() moment
	tree    func(palette terminal.Palette, width, height int) []string
	actions Actions

	width, height int
	page          page
	reports       scroll // of the spec or of recovery
	ballot        *ballot
	message       string // until the next key
	left          bool
}

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(terminal.Tick, func(time.Time) tea.Msg { return tick{} }) }

func (c *control) Init() tea.Cmd {
	c.page = dashboardPage
	return nextTick()
}

func (c *control) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case tick:
		c.refresh()
		cmd = nextTick()
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		cmd = c.press(msg)
	case tea.PasteMsg:
		if c.ballot != nil && c.ballot.choice != nil {
			c.ballot.note += strings.Join(strings.Fields(msg.Content), " ")
		}
	case tea.ResumeMsg:
		if c.ballot != nil {
			c.ballot.disarm()
		}
	case error:
		c.message = view.Squeezed(msg.Error())
	}
	return c, cmd
}

func (c *control) refresh() {
	c.moment = c.look()
	if b := c.ballot; b != nil && b.request != c.question {
		if c.ballot, c.page = nil, dashboardPage; !b.cast && len(c.Decisions) > 0 {
			c.message = view.Squeezed("Decided elsewhere. " + c.Decisions[len(c.Decisions)-1].String())
		}
	}
	if c.ballot == nil && c.question != nil {
		c.ballot, c.page = newBallot(c.question), gatePage
	}
	if c.ballot != nil {
		c.ballot.armIfQuiet()
	}
	if !slices.Contains(c.pages(), c.page) {
		c.page = dashboardPage
	}
}

func (c *control) pages() []page {
	pages := []page{dashboardPage}
	if c.ballot != nil {
		pages = append(pages, gatePage)
	}
	if c.Plan != nil {
		pages = append(pages, specPage)
	}
	if c.Failures() > 0 {
		pages = append(pages, recoveryPage)
	}
	return append(pages, cellsPage)
}

func (c *control) press(key tea.KeyPressMsg) tea.Cmd {
	name, b := key.String(), c.ballot
	switch {
	case name == "ctrl+c":
		c.left = true
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case b != nil && (!b.armed || c.isCramped()):
		b.disarm()
		return nil
	case name == "enter" && (b == nil || b.choice == nil):
		return nil // so that it does not clear the reason why there is nothing to confirm
	}
	if c.message = ""; b != nil && b.choice != nil {
		c.confirm(key)
		return nil
	}
	switch name {
	case "q":
		c.left = true
		return tea.Quit
	case "o":
		return func() tea.Msg { return c.actions.Browse() }
	case "tab", "right":
		c.turn(+1)
	case "shift+tab", "left":
		c.turn(-1)
	case "esc":
		c.page = dashboardPage
	default:
		if c.page != gatePage {
			c.reports.move(name)
		} else if !b.scroll.move(name) {
			c.message = b.choose(key.Text)
		}
	}
	return nil
}

func (c *control) turn(by int) {
	pages := c.pages()
	c.page, c.reports = pages[(slices.Index(pages, c.page)+by+len(pages))%len(pages)], scroll{}
}

func (c *control) confirm(key tea.KeyPressMsg) {
	b := c.ballot
	if key.String() != "enter" {
		b.edit(key)
		return
	}
	note := strings.TrimSpace(b.note)
	if err := b.gate.CheckNote(b.choice.Label, note); err != nil {
		c.message = err.Error()
		return
	}
	if err := c.actions.Decide(b.request, b.choice.Label, note); err != nil {
		c.message = view.Squeezed(err.Error())
		return
	}
	b.cast, b.choice, c.page = true, nil, dashboardPage
}
