package studio

import (
	"embed"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

//go:embed *.css *.js
var assetFiles embed.FS

func assets(names ...string) []ui.Asset { return ui.Assets("", assetFiles, names...) }
