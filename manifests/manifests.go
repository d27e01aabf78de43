// Package manifests holds the files that ship inside the program: example
// manifests, and the JSON Schemas of manifests and receipts.
package manifests

import (
	"embed"
	"io/fs"
)

//go:embed examples schemas
var files embed.FS

// Examples is one flat folder. The example NAME consists of:
//
//	NAME.morphogen.yaml  the manifest, or NAME.morphogen.json
//	NAME.args.json       its arguments
//	NAME.responses.json  scripted answers, which stand in for models and people
//	NAME.tools.json      its tools, if any; NAME.results.json scripts what they return
//
// One example may embed another by path, so copy the folder whole to run one.
var Examples = folder("examples")

// Schemas holds the JSON Schemas of a manifest, a receipt and a morph. They are for
// editors and other programs: the loader checks more than a schema can say.
var Schemas = folder("schemas")

func folder(name string) fs.FS {
	sub, err := fs.Sub(files, name)
	if err != nil {
		panic(err) // only a malformed name fails
	}
	return sub
}
