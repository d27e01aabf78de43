// Package theme holds the studio's named themes, and reads the user's own.
package theme

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism/document"
)

// System is the theme that follows the system's light or dark.
const System = "system"

const maxFileSize = 64 << 10

// Theme is a few colours, from which all of the studio's tokens follow.
type Theme struct {
	ID         string `json:"-"`
	Scheme     string `json:"scheme"`
	Background string `json:"background"`
	Surface    string `json:"surface"`
	Text       string `json:"text"`
	Accent     string `json:"accent"`
}

func builtIn() []Theme {
	return []Theme{
		{ID: System},
		{ID: "light", Scheme: "light"},
		{ID: "dark", Scheme: "dark"},
		{"paper", "light", "#f4efe6", "#fffcf6", "#2b2620", "#a4471c"},
		{"solarized", "light", "#eee8d5", "#fdf6e3", "#073642", "#1d6fa8"},
		{"dracula", "dark", "#21222c", "#282a36", "#f8f8f2", "#bd93f9"},
		{"ember", "dark", "#171110", "#211815", "#f3e6df", "#ff9052"},
		{"gruvbox", "dark", "#1d2021", "#282828", "#ebdbb2", "#fabd2f"},
		{"nightfox", "dark", "#131a24", "#192330", "#cdcecf", "#86abdc"},
		{"nord", "dark", "#292e39", "#2e3440", "#eceff4", "#88c0d0"},
		{"nordic", "dark", "#1e222a", "#242933", "#d8dee9", "#ebcb8b"},
		{"synthwave", "dark", "#1e1a2b", "#262335", "#f4eeff", "#ff7edb"},
		{"tokyo-night", "dark", "#16161e", "#1a1b26", "#c0caf5", "#7aa2f7"},
		{"vesper", "dark", "#101010", "#161616", "#f2f2f2", "#ffc799"},
	}
}

// Tokens returns the theme as a page takes it.
func (t Theme) Tokens() ui.Theme {
	look := ui.Theme{Scheme: t.Scheme, Fixed: t.Scheme != ""}
	if t.Background == "" {
		return look
	}
	ink := func(percent string) string {
		return "color-mix(in srgb, " + t.Text + " " + percent + ", " + t.Surface + ")"
	}
	look.Tokens = []string{
		"--bg", t.Background, "--surface", t.Surface, "--text", t.Text,
		"--sunken", ink("5%"), "--border", ink("12%"), "--border-strong", ink("26%"), "--muted", ink("70%"),
		"--accent", t.Accent, "--on-accent", "light-dark(" + t.Surface + ", " + t.Background + ")",
	}
	for _, tone := range []string{"--accent", "--ok", "--bad", "--warn", "--info"} {
		look.Tokens = append(look.Tokens, tone+"-soft", soft(tone))
	}
	return look
}

func soft(token string) string { return "color-mix(in srgb, var(" + token + ") 14%, var(--surface))" }

// Tint gives a theme another accent, made dark or light enough to read as text.
func Tint(look ui.Theme, color string) ui.Theme {
	look.Tokens = slices.Concat(look.Tokens, []string{
		"--accent", fmt.Sprintf("light-dark(oklch(from %s min(l, 0.52) c h), oklch(from %[1]s max(l, 0.72) c h))", color),
		"--accent-soft", soft("--accent"),
		"--on-accent", "light-dark(var(--surface), var(--bg))",
	})
	return look
}

// Folder is the user's config folder. It has their themes, as themes/ID.json, and their choice.
type Folder string

// List returns the themes, and what is wrong with those that it leaves out.
func (f Folder) List() ([]Theme, error) {
	themes := builtIn()
	entries, _ := os.ReadDir(filepath.Join(string(f), "themes")) // most users have none
	var faults []error
	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON {
			continue
		}
		path := filepath.Join(string(f), "themes", entry.Name())
		own, err := read(path)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", path, err))
			continue
		}
		own.ID = id
		themes = append(slices.DeleteFunc(themes, func(t Theme) bool { return t.ID == id }), own)
	}
	return themes, errors.Join(faults...)
}

func read(path string) (t Theme, err error) {
	text, err := document.ReadFile(path, maxFileSize)
	if err != nil {
		return t, err
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\uFEFF")), &t, json.RejectUnknownMembers(true)); err != nil {
		return t, fmt.Errorf("a theme is an object of scheme, background, surface, text and accent: %w", err)
	}
	if t.Scheme != "light" && t.Scheme != "dark" {
		return t, errors.New(`"scheme" must be "light" or "dark"`)
	}
	t.Surface = cmp.Or(t.Surface, t.Background)
	for _, color := range [][2]string{{"background", t.Background}, {"surface", t.Surface}, {"text", t.Text}, {"accent", t.Accent}} {
		if !IsColor(color[1]) {
			return t, fmt.Errorf("%q must be a colour such as #1a2b3c", color[0])
		}
	}
	return t, nil
}

// IsColor reports whether a text is a colour as #rgb or #rrggbb.
func IsColor(color string) bool {
	digits, hasHash := strings.CutPrefix(color, "#")
	_, err := strconv.ParseUint(digits, 16, 32)
	return hasHash && err == nil && (len(digits) == 3 || len(digits) == 6)
}

// Find returns a theme by its id, in any case.
func (f Folder) Find(id string) (Theme, error) {
	themes, faults := f.List()
	if i := slices.IndexFunc(themes, func(t Theme) bool { return strings.EqualFold(t.ID, id) }); i >= 0 {
		return themes[i], nil
	}
	return themes[0], errors.Join(fmt.Errorf("there is no theme %q; /theme lists them", id), faults)
}

func (f Folder) choicePath() string { return filepath.Join(string(f), "theme") }

// Chosen returns the user's theme, or [System] if they have chosen none or it is gone.
func (f Folder) Chosen() Theme {
	id, err := os.ReadFile(f.choicePath())
	if errors.Is(err, fs.ErrNotExist) {
		return Theme{ID: System}
	}
	chosen, _ := f.Find(strings.TrimSpace(string(id)))
	return chosen
}

// Choose makes a theme the user's, in every project.
func (f Folder) Choose(id string) error {
	chosen, err := f.Find(id)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(f.choicePath(), []byte(chosen.ID+"\n"), 0o600)
}
