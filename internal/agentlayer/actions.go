package agentlayer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/feed/engine"
	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// mostShown bounds the characters of a result, so that several fit in a view.
const mostShown = 24_000

func (u *use) list(ctx context.Context) (string, error) {
	var entries []string
	for _, m := range u.visible().Morphs {
		said := append([]string{fmt.Sprintf("%s, in the location %s", m.Status, m.Location)}, m.Notes()...)
		if isOpen(m) {
			tree, err := u.treeOf(ctx, m.ID)
			if err != nil {
				said = append(said, "it cannot be shown: "+err.Error())
			} else {
				said = append(said, summary(m, tree))
			}
		}
		entries = append(entries, Quote("morph", strings.Join(said, "\n"), "id", m.ID))
	}
	return cmp.Or(strings.Join(entries, "\n"), "There are no morphs."), nil
}

func (u *use) board(ctx context.Context) (string, error) {
	report, err := u.runtime.CatchUp(ctx, u.ID)
	if err != nil {
		return "", err
	}
	tree := report.Screen.Tree.In(viewtree.Lane{})
	rows := slices.DeleteFunc(rowsOf(tree), func(row viewtree.Row) bool {
		return !strings.Contains(strings.ToLower(factsOf(row).String()), strings.ToLower(u.Target))
	})
	return Quote("board", Cut(summary(u.morph, tree)+lines(rows), mostShown), "cell", u.ID), u.now.taintRows(u.morph, rows)
}

// quoted wraps a text that may show any of a screen's rows.
func (u *use) quoted(text string, screen *morphs.Screen) (string, error) {
	var rows []viewtree.Row
	if screen != nil {
		rows = rowsOf(screen.Tree)
	}
	return Quote("report", Cut(strings.TrimSpace(text), mostShown), "cell", u.ID), u.now.taintRows(u.morph, rows)
}

// reported also tells what happened before a failure.
func (u *use) reported(report *morphs.Report, failed error) (string, error) {
	if report == nil {
		return "", failed
	}
	text, err := u.quoted(report.String(), report.Screen)
	if failed != nil && err == nil && len(report.Runs) > 0 {
		return "", fmt.Errorf("%w\n%s", failed, text)
	}
	return text, cmp.Or(failed, err)
}

func (u *use) refresh(ctx context.Context) (string, error) {
	report, err := u.runtime.Refresh(ctx, u.ID)
	if err != nil {
		return "", err
	}
	return u.quoted(report.String()+summary(u.morph, report.Screen.Tree), report.Screen)
}

func (u *use) lookup(ctx context.Context) (string, error) {
	return u.Lookup(ctx, u.ID, u.Target, u.texts())
}

// Lookup calls one of a morph's lookups, and returns its result as a model is given it.
func (l *Layer) Lookup(ctx context.Context, id, name string, params map[string]string) (string, error) {
	now, err := l.standing()
	if err != nil {
		return "", err
	}
	runtime, err := l.config.Runtime(ctx)
	if err != nil {
		return "", err
	}
	m, err := now.listing.Get(id)
	if err != nil {
		return "", err
	}
	found, err := runtime.Lookup(ctx, id, name, params)
	if err != nil {
		return "", err
	}
	data, notJSON := value.Parse([]byte(found.Text))
	if notJSON != nil {
		data = value.Text(found.Text)
	}
	for _, lookup := range m.File.Lookups {
		if lookup.Name == name {
			err = now.taint(lookup.URL, data)
		}
	}
	return Quote("lookup-result", found.Text, "cell", id, "tool", name, "host", found.Host), err
}

func (u *use) set(ctx context.Context) (string, error) {
	if u.morph.IsLive() && !u.morph.Governs() {
		return "", errors.New("the morph's agent layer is held, so its state is not yours to write; the user can approve it")
	}
	if u.Values.Len() == 0 {
		return "", errors.New(`give the keys to write in values, as in {"done": 3}`)
	}
	return u.reported(u.runtime.SetState(ctx, u.ID, u.Values))
}

func (u *use) desk(ctx context.Context) (string, error) {
	if u.session.OpenDesk == nil {
		return "", errors.New("there are no tabs here; desks open only in the studio")
	}
	if !u.morph.IsLive() {
		return "", errors.New("the morph is not on")
	}
	tree, err := u.treeOf(ctx, u.ID)
	if err != nil {
		return "", err
	}
	rows := rowsOf(tree)
	at := slices.IndexFunc(rows, func(row viewtree.Row) bool {
		return row.Desk != "" && slices.ContainsFunc([]string{row.Desk, row.ID, row.Text}, func(name string) bool { return strings.EqualFold(name, u.Target) })
	})
	if at < 0 {
		return "", fmt.Errorf("no row has the desk %q; board shows each row's", u.Target)
	}
	report, err := u.runtime.Press(ctx, u.ID, rows[at].Key, viewtree.Event{}) // a feed could give its text a button's label
	if err != nil {
		return "", err
	}
	desk := Desk{Morph: u.ID, ID: rows[at].Desk, Title: rows[at].Text}
	for _, effect := range report.Effects {
		if d := effect.Desk; d != nil {
			desk.Prompt, desk.Mode, desk.Model, desk.Skills = d.Prompt, d.Mode, d.Model, d.Skills
		}
	}
	return "Its tab is open.", u.session.OpenDesk(ctx, desk)
}

func (u *use) debug(ctx context.Context) (string, error) {
	inspection, err := u.runtime.Debug(ctx, u.ID)
	if err != nil {
		return "", err
	}
	return u.quoted(inspection.String(), inspection.Screen)
}

func (u *use) press(ctx context.Context) (string, error) {
	with := viewtree.Event{Value: u.Values.Get("value"), Column: u.Values.Get("column").TextOrEmpty()}
	if u.Values.Len() > 0 {
		with.Values = u.Values
	}
	guarded := &governed{u.Layer, u.now, u.session} // since a move writes its card's file
	return u.reported(u.runtime.Press(workspace.WithVeto(ctx, guarded.veto), u.ID, u.Target, with))
}

func (u *use) simulate(ctx context.Context) (string, error) {
	return u.reported(u.runtime.Simulate(ctx, u.ID, u.Target, u.texts()))
}

func (u *use) watch(ctx context.Context) (string, error) {
	const usual, most = 3, 30
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(cmp.Or(max(u.Seconds, 0), usual), most)*float64(time.Second)))
	defer cancel()
	var timeline strings.Builder
	err := u.runtime.Watch(ctx, u.ID, func(moment morphs.Moment) { timeline.WriteString(moment.String() + "\n") })
	if err != nil {
		return "", err
	}
	return u.quoted(cmp.Or(timeline.String(), "Nothing happened."), nil)
}

func (u *use) shot(ctx context.Context) (string, error) {
	if u.config.Shoot == nil {
		return "", errors.New("there are no screenshots here; use debug")
	}
	report, err := u.runtime.CatchUp(ctx, u.ID)
	if err != nil {
		return "", err
	}
	if u.pictures, err = u.config.Shoot(ctx, report.Screen, u.Widths); err != nil {
		return "", err
	}
	var names []string
	for _, picture := range u.pictures {
		names = append(names, picture.Name)
	}
	return u.quoted("The pictures, in order: "+strings.Join(names, ", "), report.Screen)
}

// scope moves only what is off, and keeps it so: to move a morph that is on would start it in other projects.
func (u *use) scope(context.Context) (string, error) {
	to, catalog := morphs.Location(u.Target), u.config.Catalog
	switch {
	case u.morph.On:
		return "", errors.New("the morph is on, so only the user may move it, in Cells & Morphs")
	case len(u.morph.Shadowed) > 0: // one of which could come on in its place
		return "", errors.New("the morph hides another copy, so only the user may move it, in Cells & Morphs")
	}
	return fmt.Sprintf("%s is now in the location %s, and still off.", u.ID, to), catalog.Move(u.ID, to)
}

func (u *use) install(ctx context.Context) (string, error) {
	listing, err := u.config.Catalog.List()
	if err != nil {
		return "", err
	}
	installer := install.Installer{Directories: listing.Policy.Directories}
	get := installer.Find
	if strings.Contains(u.Target, "/") {
		get = installer.Get
	}
	got, err := get(ctx, u.Target)
	if err != nil {
		return "", err
	}
	if _, err = u.config.Catalog.ForAgent().Add(got.ID, morphs.Global, got.Text); errors.Is(err, morphs.ErrExists) {
		return "", fmt.Errorf("the id %s cannot be used", got.ID) // perhaps for a hidden morph
	}
	return got.ID + " is installed, and switched off. The user can read its reach and turn it on in Cells & Morphs.", err
}

func (u *use) catalog(context.Context) (string, error) {
	var controls engine.Controls
	return fmt.Sprintf("%s\nhost.engine.queries: %s\nhost.engine.actions: %s",
		morph.Guide, strings.Join(controls.Queries(), ", "), strings.Join(controls.Actions(), ", ")), nil
}
