package theme_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/studio/theme"
)

func TestOwnThemes(t *testing.T) {
	for text, fault := range map[string]string{
		"\uFEFF" + `{"scheme": "dark", "background": "#000", "text": "#EEEEEE", "accent": "#f80"}` + "\r\n": "",
		`{"scheme": "dark", "background": "url(x)", "text": "#fff", "accent": "#f80"}`:                      `"background" must be a colour`,
		`{"scheme": "dusk"}`:                   `"scheme" must be`,
		`{"scheme": "dark", "colour": "#fff"}`: "colour",
	} {
		folder := theme.Folder(t.TempDir())
		if err := os.Mkdir(filepath.Join(string(folder), "themes"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(string(folder), "themes", "mine.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err, chosen := folder.Choose("Mine"), folder.Chosen()
		if fault == "" && (err != nil || chosen.ID != "mine" || chosen.Surface != "#000") {
			t.Errorf("%s: chose %+v, %v", text, chosen, err)
		}
		if fault != "" && (err == nil || !strings.Contains(err.Error(), fault) || chosen.ID != theme.System) {
			t.Errorf("%s: chose %+v, %v; want the fault %s", text, chosen, err, fault)
		}
	}
}
