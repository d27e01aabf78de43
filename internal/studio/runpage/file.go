package runpage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
)

// Bounds on the parts of a file: what a browser has to unpack, and what has to be sent.
const (
	mostUnpacked = 96 << 20
	mostPacked   = 12 << 20
)

// WriteFile writes the page as one file that needs no server. It returns how
// many parts did not fit; the page says so in the place of each.
func (r *Run) WriteFile(w io.Writer) (leftOut int, err error) {
	page, err := r.page(inFile)
	if err != nil {
		return 0, err
	}
	archive, leftOut, err := r.archive(mostUnpacked, mostPacked)
	if err != nil {
		return 0, err
	}
	page.Body = g.Group{page.Body, h.Div(h.ID("archive"), g.Attr("hidden"), g.Text(base64.StdEncoding.EncodeToString(archive)))}
	return leftOut, page.WriteOffline(w)
}

// archive returns a JSON object from keys to parts, in gzip.
func (r *Run) archive(unpacked, packed int) (_ []byte, leftOut int, _ error) {
	var archive bytes.Buffer
	packer := gzip.NewWriter(&archive)
	encoder := jsontext.NewEncoder(packer, jsontext.AllowInvalidUTF8(true))
	_ = encoder.WriteToken(jsontext.BeginObject) // into memory
	for _, key := range r.partKeys() {
		if unpacked <= 0 || archive.Len() >= packed {
			leftOut++
			continue
		}
		text, err := r.part(inFile, r.diagram, key)
		if err != nil {
			return nil, 0, err
		}
		if len(text) > unpacked/2 {
			leftOut, unpacked = leftOut+1, unpacked-len(text)/16 // so that those which are too large are not all rendered in vain
			continue
		}
		unpacked -= len(text)
		_, _ = encoder.WriteToken(jsontext.String(key)), encoder.WriteToken(jsontext.String(text))
	}
	_, _ = encoder.WriteToken(jsontext.EndObject), packer.Close()
	return archive.Bytes(), leftOut, nil
}

// partKeys lists the key of each part, those first that a reader would miss most.
func (r *Run) partKeys() []string {
	keys, given := []string{"index"}, map[string]bool{}
	addCells := func(wanted func(*view.Cell) bool) {
		for _, cell := range r.view.Cells {
			if wanted(cell) {
				keys = append(keys, "cell:"+cell.Path)
			}
		}
	}
	addCells(func(c *view.Cell) bool { return r.Receipt.Failure != nil && c.Path == r.Receipt.Failure.Path })
	if r.graph != nil {
		for _, key := range r.diagram().Keys() {
			keys = append(keys, "sheet:"+key)
		}
	}
	addCells(func(c *view.Cell) bool { return c.Status == receipt.StatusFailed || c.Status == receipt.StatusWaiting })
	addCells(func(c *view.Cell) bool { return len(c.Effects) > 0 })
	addCells(func(*view.Cell) bool { return true })
	for _, path := range slices.Sorted(maps.Keys(r.nodes)) {
		keys = append(keys, "cell:"+path)
	}
	for _, cell := range r.view.Cells {
		open := openAtFirst(cell)
		for _, e := range cell.Effects {
			if e.ID != open {
				keys = append(keys, "call:"+e.ID.String())
			}
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool {
		repeated := given[key]
		given[key] = true
		return repeated
	})
}
