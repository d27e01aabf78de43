package manager

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/morphogen-go/morphogen/internal/feed/install"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/starters"
)

// Routes adds what the manager's forms post to.
func (m *Manager) Routes(s *studio.Server) {
	catalog := m.Runtime.Catalog
	action := func(path string, act func(*http.Request) (string, error)) {
		s.Action(home+path, func(r *http.Request) (string, error) {
			defer s.Announce(ui.AppChanges)
			return act(r)
		})
	}
	// A choice leads back to the page on which it was made.
	choice := func(path string, choose func(r *http.Request, id string) error) {
		action(path, func(r *http.Request) (string, error) {
			next := r.FormValue("back")
			if !strings.HasPrefix(next, home+"/") && !strings.HasPrefix(next, home+"?") {
				next = home
			}
			return next, choose(r, r.PathValue("id"))
		})
	}
	isOn := func(r *http.Request) bool { return r.FormValue("on") == "true" }

	choice("/trust", func(r *http.Request, _ string) error { return catalog.Trust(isOn(r)) })
	choice("/reach", func(r *http.Request, _ string) error { return catalog.SetReachesAll(isOn(r)) })
	choice("/directory", m.readDirectories)
	choice("/{id}/switch", func(r *http.Request, id string) error {
		if r.FormValue("clear") != "" {
			return catalog.ClearSwitch(id, scopeOf(r.FormValue("clear")))
		}
		return catalog.SetSwitch(id, scopeOf(r.FormValue("scope")), isOn(r))
	})
	choice("/{id}/var", func(r *http.Request, id string) error {
		if r.FormValue("clear") != "" {
			return catalog.ClearVar(id, scopeOf(r.FormValue("clear")), r.FormValue("name"))
		}
		return catalog.SetVar(id, scopeOf(r.FormValue("scope")), r.FormValue("name"), strings.TrimSpace(r.FormValue("value")))
	})
	choice("/{id}/hide", func(r *http.Request, id string) error { return catalog.SetHidden(id, isOn(r)) })
	choice("/{id}/rows", func(_ *http.Request, id string) error { return catalog.ShowRows(id) })
	choice("/{id}/approve", func(r *http.Request, id string) error { return catalog.Approve(id, r.FormValue("fingerprint")) })
	choice("/{id}/revoke", func(_ *http.Request, id string) error { return catalog.Revoke(id) })
	choice("/{id}/copy", func(_ *http.Request, id string) error { return catalog.Copy(id) })
	choice("/{id}/move", func(r *http.Request, id string) error { return catalog.Move(id, morphs.Location(r.FormValue("to"))) })
	choice("/{id}/delete", m.delete)

	action("/new", m.describe)
	action("/start", m.start)
	action("/install", m.install)
	action("/import", m.paste)
}

func scopeOf(word string) morphs.Scope {
	if word == string(morphs.Everywhere) {
		return morphs.Everywhere
	}
	return morphs.Here
}

// delete removes the file that was shown, and never another that has since taken its id.
func (m *Manager) delete(r *http.Request, id string) error {
	shown, err := m.Runtime.Catalog.Get(id)
	if err != nil {
		return err
	}
	if shown.Path != r.FormValue("path") {
		return morphs.ErrChanged
	}
	return m.Runtime.Delete(r.Context(), id)
}

// describe hands a wish, for a new morph or for a change to one, to the Cellwright.
func (m *Manager) describe(r *http.Request) (string, error) {
	wish := strings.TrimSpace(r.FormValue("wish"))
	if id := r.FormValue("id"); id != "" {
		return m.Cellwright(r.Context(), fmt.Sprintf("Change the morph %s: %s", id, cmp.Or(wish, "adapt it to this project, and ask me for what you cannot find out.")))
	}
	if wish == "" {
		return "", errors.New("say what the morph should do")
	}
	return m.Cellwright(r.Context(), "Build a morph: "+wish)
}

func (m *Manager) start(r *http.Request) (string, error) {
	starter, ok := starters.Get(r.FormValue("starter"))
	if !ok {
		return "", fmt.Errorf("there is no starter called %q", r.FormValue("starter"))
	}
	// One that reads the project's files is about that project.
	location := morphs.Global
	if strings.Contains(string(starter.Data), "files://") {
		location = morphs.Project
	}
	return m.add(starter.ID, location, starter.Data, nil)
}

func (m *Manager) installer() (install.Installer, error) {
	listing, err := m.Runtime.Catalog.List()
	if err != nil {
		return install.Installer{}, err
	}
	return install.Installer{Directories: listing.Policy.Directories, GitHub: m.GitHub}, nil
}

func (m *Manager) readDirectories(r *http.Request, _ string) error {
	installer, err := m.installer()
	if err != nil {
		return err
	}
	directories := installer.List(r.Context())
	m.mu.Lock()
	defer m.mu.Unlock()
	m.directories = directories
	return nil
}

func (m *Manager) install(r *http.Request) (string, error) {
	installer, err := m.installer()
	if err != nil {
		return "", err
	}
	fetched, err := installer.Get(r.Context(), strings.TrimSpace(r.FormValue("ref")))
	if err != nil {
		return "", err
	}
	return m.add(fetched.ID, morphs.Global, fetched.Text, nil)
}

func (m *Manager) paste(r *http.Request) (string, error) {
	text := strings.ReplaceAll(r.FormValue("text"), "\r\n", "\n") // as it was before the form sent it
	if strings.TrimSpace(text) == "" {
		return "", errors.New("paste a morph or A2UI messages first")
	}
	imported, err := morphs.Import("pasted.json", []byte(text))
	if err != nil {
		return "", err
	}
	return m.add(imported.ID, morphs.Location(r.FormValue("location")), imported.Text, imported.Lost)
}

// add saves a morph under an id that no other has.
func (m *Manager) add(stem string, location morphs.Location, text []byte, lost []string) (string, error) {
	for n, id := 2, stem; ; n, id = n+1, fmt.Sprint(stem, "-", n) {
		if _, err := m.Runtime.Catalog.Add(id, location, text); errors.Is(err, morphs.ErrExists) {
			continue
		} else if err != nil {
			return "", err
		}
		m.mu.Lock()
		m.lost[id] = lost
		m.mu.Unlock()
		return morphURL(id) + "?added", nil
	}
}
