package ui

import (
	"embed"
	"io/fs"
	"path"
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

// Assets returns the files of a package in a folder under internal/studio.
func Assets(folder string, files embed.FS) []Asset {
	entries, _ := fs.ReadDir(files, ".") // an embedded file can always be read
	var assets []Asset
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		assets = append(assets, Asset{path.Join(folder, entry.Name()), string(text)})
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

func offlineAssets() []Asset {
	return []Asset{{"ui/studio.css", studioCSS}, {"ui/comforts.js", comfortsJS}}
}

func ownAssets() []Asset {
	return slices.Concat(offlineAssets(), []Asset{{"ui/patch.js", patchJS}, {"ui/handover.js", handoverJS}, {"ui/live.js", liveJS}})
}
