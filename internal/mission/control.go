package mission

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/internal/terminal"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Desk is what mission control acts through.
type Desk struct {
	// Decide records an answer. The first one stands.
	Decide func(gate *scheduler.Request, choice, note string) error
	// GateURL is the page of whatever waits. It is empty if there is no studio.
	GateURL string
	// Browse opens that page, or the pipeline's if nothing waits.
	Browse func() error
}

// Control takes over the terminal until ctx ends or the person leaves. It reports
// whether they left a run that is at work, and not one that waits for them.
func (w *Watch) Control(ctx context.Context, desk Desk) (interrupted bool, err error) {
	c := &control{look: w.now, tree: w.progress.Tree, desk: desk, Palette: terminal.UsersPalette(), moment: w.now()}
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
	look func() moment
	tree func(palette terminal.Palette, width, height int) []string
	desk Desk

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
		return func() tea.Msg { return c.desk.Browse() }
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
	if err := c.desk.Decide(b.request, b.choice.Label, note); err != nil {
		c.message = view.Squeezed(err.Error())
		return
	}
	b.cast, b.choice, c.page = true, nil, dashboardPage
}

func (c *control) View() tea.View {
	v := tea.NewView(strings.Join(c.lines(), "\n"))
	v.AltScreen = true
	return v
}

func (c *control) isCramped() bool { return c.width < 40 || c.height < 12 }

// lines draws the whole window.
func (c *control) lines() []string {
	if c.isCramped() {
		return []string{terminal.Fit("The window is too small.", c.width)}
	}
	width := c.width - 2
	header, footer := c.header(width), c.footer(width)
	height := max(1, c.height-len(header)-len(footer)-1)
	var body []string
	var position string
	switch c.page {
	case dashboardPage:
		body = c.dashboard(width, height)
	case cellsPage:
		body = c.tree(c.Palette, width, height)
	case gatePage:
		body, position = c.ballot.scroll.window(c.ballot.lines(c.Palette, min(width, measure)), height)
	case specPage, recoveryPage:
		body, position = c.reports.window(c.reportLines(min(width, measure)), height)
	}
	lines := slices.Concat(header, body, make([]string, height-len(body)), []string{c.rule("", position, width)}, footer)
	for i, line := range lines {
		lines[i] = strings.TrimRight(" "+terminal.Fit(line, width), " ")
	}
	return lines[:min(len(lines), c.height)]
}

// measure is the longest line of prose that is easy to read.
const measure = 110

func (c *control) reportLines(width int) (lines []string) {
	docs := c.RecoveryReports()
	if c.page == specPage {
		docs = []paper.Doc{c.WorkSpec()}
	}
	for i, doc := range docs {
		if i > 0 {
			lines = append(lines, "", c.rule("", "", width), "")
		}
		lines = append(lines, doc.Lines(c.Palette, width)...)
	}
	return lines
}

func (c *control) header(width int) []string {
	lamp := c.Paint(terminal.Busy, "● BUSY")
	switch c.Status {
	case board.Running:
	case board.Waiting:
		lamp = c.Paint(terminal.Wary, "◆ WAITING")
	default:
		lamp = "○ READY"
	}
	title := c.Paint(terminal.Bold, lamp) + "  " + c.Paint(terminal.Bold, view.Squeezed(c.Title()))
	var tabs strings.Builder
	for _, p := range c.pages() {
		style := terminal.Plain
		if p == c.page {
			style = terminal.Invert
		}
		tabs.WriteString(c.Paint(style, " "+string(p)+" "))
	}
	totals := view.Joined(c.Cost(), c.Spent.Tokens(), view.Elapsed(c.elapsed))
	if ansi.StringWidth(totals) > width/2 {
		totals = c.Cost()
	}
	return []string{terminal.Spread(title, totals, width), c.rule(tabs.String(), "", width), ""}
}

func (c *control) rule(left, right string, width int) string {
	if left != "" {
		left += " "
	}
	if right != "" {
		right = " " + right
	}
	return left + c.Paint(terminal.Faint, strings.Repeat("─", max(0, width-ansi.StringWidth(left+right)))+right)
}

func (c *control) footer(width int) []string {
	b, style := c.ballot, terminal.Faint
	hint, keys := c.hint(), []string{"tab", "next page", "o", "browser", "q", "pause"}
	if c.page == specPage || c.page == recoveryPage {
		keys = append([]string{"↑↓ space", "scroll"}, keys...)
	}
	if b != nil && !b.cast {
		hint, style, keys[len(keys)-1] = b.gate.Kind.Subject()+" waits for you: tab leads to the gate.", terminal.Wary, "later"
	}
	var above []string
	if c.page == gatePage && b.choice != nil {
		prompt := c.Paint(terminal.Bold, "Note: ")
		above = strings.Split(ansi.Wrap(c.Paint(terminal.Bold, view.Flat(b.choice.Title)+"? ")+b.choice.Effect, width, ""), "\n")
		above = append(above, prompt+terminal.Tail(view.Flat(b.note), width-ansi.StringWidth(prompt)-1)+c.Paint(terminal.Invert, " "))
		hint, keys = "", []string{"enter", "confirm", "esc", "go back"}
	} else if c.page == gatePage {
		if c.desk.GateURL != "" {
			above = strings.Split(ansi.Hardwrap(c.Paint(terminal.Faint, "Also at ")+c.desk.GateURL, width, true), "\n")
		}
		hint, keys = "", b.keys()
	}
	if c.message != "" {
		hint, style = c.message, terminal.Wary
	}
	if hint != "" {
		above = append(above, c.Paint(style, hint))
	}
	return append(above, c.legend(keys, width)...)
}

// legend sets pairs of a key and its meaning, on as many lines as they need.
func (c *control) legend(keys []string, width int) []string {
	lines := []string{""}
	for pair := range slices.Chunk(keys, 2) {
		entry, last := c.Paint(terminal.Bold, pair[0])+" "+pair[1], &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = entry
		case ansi.StringWidth(*last+entry)+3 <= width:
			*last += "   " + entry
		default:
			lines = append(lines, entry)
		}
	}
	return lines
}
