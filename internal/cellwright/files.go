package cellwright

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// An operation works on the morph that a call names, and returns what to tell the model.
type operation func(ctx context.Context, id string, r *scheduler.Request) (string, error)

func (w *Cellwright) answer(perform operation) scheduler.Executor {
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		text, err := perform(ctx, strings.TrimSuffix(r.Data.Get("morph").TextOrEmpty(), ".json"), r)
		return textAnswer(text), err
	}
}

func textAnswer(text string) scheduler.Answer {
	return scheduler.Answer{Output: value.Object().With("text", value.Text(strings.ToValidUTF8(text, "\uFFFD")))}
}

func (w *Cellwright) read(_ context.Context, id string, _ *scheduler.Request) (string, error) {
	m, err := w.own(id)
	if err != nil {
		return "", err
	}
	text := string(m.Text)
	if path, err := w.helperOf(m); err == nil {
		if script, err := morphs.ReadFile(path); err == nil {
			text += fmt.Sprintf("\n\nIts helper, %s:\n%s", filepath.Base(path), script)
		}
	}
	return text, nil
}

// own returns a morph whose file is truly in its folder. A clone can bring a link to any file.
func (w *Cellwright) own(id string) (*morphs.Morph, error) {
	m, err := w.catalog.Get(id)
	if err != nil {
		return nil, err
	}
	return m, w.checkPlain(m.Path)
}

// checkPlain refuses a link, and in the project also a folder that is one.
func (w *Cellwright) checkPlain(path string) error {
	project := w.catalog.Folders().Project + string(filepath.Separator)
	for at := path; at == path || strings.HasPrefix(at, project); at = filepath.Dir(at) {
		if _, err := os.Readlink(at); err == nil {
			return fmt.Errorf("%s is a link, and only a morph's own files may be used", filepath.Base(at))
		}
	}
	return nil
}

func (w *Cellwright) write(_ context.Context, id string, r *scheduler.Request) (string, error) {
	text := []byte(r.Data.Get("text").TextOrEmpty())
	m, err := w.own(id)
	if errors.Is(err, morphs.ErrNoMorph) {
		return w.create(id, cmp.Or(morphs.Location(r.Data.Get("location").TextOrEmpty()), morphs.Global), text)
	} else if err != nil {
		return "", err
	}
	return w.revise(m, text)
}

func (w *Cellwright) create(id string, location morphs.Location, text []byte) (string, error) {
	path, err := w.catalog.PathFor(id, location)
	if err != nil {
		return "", err
	}
	if err := w.checkPlain(path); err != nil {
		return "", err
	}
	m, err := w.catalog.Add(id, location, text)
	if errors.Is(err, morphs.ErrExists) { // by a hidden morph, of which no more is said
		return "", errors.New("this id cannot be used; choose another")
	} else if err != nil {
		return "", fmt.Errorf("nothing was saved: %w", err)
	}
	return w.report(m), nil
}

// revise replaces a morph's text, and keeps the old one for undo.
func (w *Cellwright) revise(m *morphs.Morph, text []byte) (string, error) {
	const mostUndone = 20
	report, err := w.replace(m, text)
	if err == nil && !slices.Equal(m.Text, text) {
		earlier := w.earlier[m.ID]
		w.earlier[m.ID] = append(earlier[max(0, len(earlier)+1-mostUndone):], m.Text)
	}
	return report, err
}

func (w *Cellwright) replace(m *morphs.Morph, text []byte) (string, error) {
	f, err := morph.Parse(filepath.Base(m.Path), text)
	if err != nil {
		return "", fmt.Errorf("nothing was saved: %w", err)
	}
	// A broken file has no switch that can be read, so to mend it must not start it.
	if wasOn := m.File != nil && isEnabled(m.File); isEnabled(f) && !wasOn && (m.File != nil || m.OnScope == morphs.InFile) {
		return "", errors.New(`nothing was saved: only the user may switch a morph on, so the file must have "enabled": false`)
	}
	if err := save(m.Path, text); err != nil {
		return "", err
	}
	if m, err = w.catalog.Get(m.ID); err != nil {
		return "", err
	}
	return w.report(m), nil
}

func isEnabled(f *morph.File) bool { return f.Enabled == nil || *f.Enabled }

// save keeps the mode of a file that is there.
func save(path string, text []byte) error {
	mode := os.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return maybe.WriteFile(path, text, mode)
}

// edit has the workspace's own tool work on a copy, so that nothing is saved that is no morph.
func (w *Cellwright) edit(ctx context.Context, id string, r *scheduler.Request) (string, error) {
	m, err := w.own(id)
	if err != nil {
		return "", err
	}
	bench, err := os.MkdirTemp("", "morph")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(bench)
	name := filepath.Base(m.Path)
	if err := os.WriteFile(filepath.Join(bench, name), m.Text, 0o600); err != nil {
		return "", err
	}
	onBench := workspace.Tools(func(string) (string, error) { return bench, nil })
	editor := onBench[slices.IndexFunc(onBench, func(e tools.Entry) bool { return e.Tool.Name == workspace.Edit })]
	call := *r
	call.Data = r.Data.With("path", value.Text(name))
	if _, err := editor.Execute(ctx, &call); err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(bench, name))
	if err != nil {
		return "", err
	}
	return w.revise(m, text)
}

func (w *Cellwright) undo(_ context.Context, id string, _ *scheduler.Request) (string, error) {
	m, err := w.own(id)
	if err != nil {
		return "", err
	}
	earlier := w.earlier[id]
	if len(earlier) == 0 {
		return "", errors.New("you have made no change to this morph that can be taken back")
	}
	report, err := w.replace(m, earlier[len(earlier)-1])
	if err == nil {
		w.earlier[id] = earlier[:len(earlier)-1]
	}
	return report, err
}

func (w *Cellwright) writeHelper(_ context.Context, id string, r *scheduler.Request) (string, error) {
	m, err := w.own(id)
	if err != nil {
		return "", err
	}
	path, err := w.helperOf(m)
	if err != nil {
		return "", err
	}
	return "Saved " + filepath.Base(path) + ". It runs once the morph is on and approved.", save(path, []byte(r.Data.Get("text").TextOrEmpty()))
}

// helperOf returns the script of a morph's helper, if that lies beside it.
func (w *Cellwright) helperOf(m *morphs.Morph) (string, error) {
	if m.File == nil || m.File.Helper == nil {
		return "", errors.New("the morph has no helper; give it one first")
	}
	script := filepath.FromSlash(m.File.Helper.Argv()[1])
	name := filepath.Base(script)
	path := filepath.Join(filepath.Dir(m.Path), name)
	if wanted := w.scriptName(m, name); filepath.Clean(script) != wanted {
		return "", fmt.Errorf("the script must lie beside the morph, so helper.run must name it as %s", filepath.ToSlash(wanted))
	}
	if !slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".py"}, filepath.Ext(name)) {
		return "", errors.New("a helper's script ends in .js, .mjs, .cjs, .ts, .mts or .py")
	}
	return path, w.checkPlain(path)
}

// scriptName returns how a morph's helper.run names a file beside it.
func (w *Cellwright) scriptName(m *morphs.Morph, name string) string {
	folder, err := filepath.Rel(w.catalog.Folders().Project, filepath.Dir(m.Path))
	if m.Location == morphs.Global || err != nil {
		return name
	}
	return filepath.Join(folder, name)
}

// report says how a morph stands after a change.
func (w *Cellwright) report(m *morphs.Morph) string {
	lines := []string{fmt.Sprintf("Saved %s in the location %s. It is %s.", m.ID, m.Location, m.Status)}
	if m.Reason != "" {
		lines = append(lines, m.Reason)
	}
	if m.Approval.IsHeld() {
		lines = append(lines, "Its agent layer, code and credentials are held until the user approves them.")
	}
	if m.File != nil && m.File.Helper != nil {
		if _, err := w.helperOf(m); err != nil {
			lines = append(lines, "For write_helper, "+err.Error()+".")
		}
	}
	if len(m.Problems) == 0 {
		lines = append(lines, "Nothing was dropped.")
	}
	for _, problem := range m.Problems {
		problem.File = filepath.Base(m.Path)
		lines = append(lines, problem.Error())
	}
	return strings.Join(lines, "\n")
}
