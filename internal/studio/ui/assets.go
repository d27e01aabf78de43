package ui

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Asset is a style sheet or a JavaScript module, told apart by its name. A module
// that is named by its path under internal/studio can import another as it would on disk.
type Asset struct{ Name, Text string }

// IsStyle reports whether the asset is a style sheet.
func (a Asset) IsStyle() bool { return strings.HasSuffix(a.Name, ".css") }

// URL is where a server has the asset.
func (a Asset) URL() string { return "/assets/" + a.Name }

// Assets returns the named files, or else all, of a package in a folder under internal/studio.
func Assets(folder string, files embed.FS, names ...string) []Asset {
	if len(names) == 0 {
		names, _ = fs.Glob(files, "*") // the pattern is sound
	}
	var assets []Asset
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			panic(err) // a slip in the program
		}
		assets = append(assets, Asset{path.Join(folder, name), string(text)})
	}
	return assets
}

var (
	//go:embed studio.css
	studioCSS string
	//go:embed comforts.js
	comfortsJS string
	//go:embed patch.js
	patchJS string
	//go:embed handover.js
	handoverJS string
	//go:embed live.js
	liveJS string
	//go:embed logo.svg
	logoSVG string
)

// InLightTheme returns a style sheet with the light theme's values in place of the
// tokens, for a file that is read outside a browser.
func InLightTheme(css string) string {
	var pairs []string
	for _, token := range regexp.MustCompile(`(?m)^  (--[\w-]+): (?:light-dark\((#\w+),.*|(.*));`).FindAllStringSubmatch(studioCSS, -1) {
		pairs = append(pairs, "var("+token[1]+")", token[2]+token[3])
	}
	return strings.NewReplacer(pairs...).Replace(css)
}

func offlineAssets() []Asset {
	return []Asset{{"ui/studio.css", studioCSS}, {"ui/comforts.js", comfortsJS}}
}

func ownAssets() []Asset {
	return slices.Concat(offlineAssets(), []Asset{{"ui/patch.js", patchJS}, {"ui/handover.js", handoverJS}, {"ui/live.js", liveJS}})
}
