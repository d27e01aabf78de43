package system

import (
	"bytes"
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
)

// Package mime is no use here: it reads the machine's own tables.
var (
	textTypes = map[string]string{
		".csv": "text/csv", ".tsv": "text/tab-separated-values", ".md": "text/markdown", ".htm": "text/html", ".html": "text/html",
		".xml": "text/xml", ".json": "application/json", ".yaml": "application/yaml", ".yml": "application/yaml",
	}
	zipTypes = map[string]string{
		".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
		".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
		".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	}
)

// MediaType returns the type of a file, the same on every machine. The content
// decides; the name only tells kinds of text, and of zip archive, apart.
func MediaType(name string, data []byte) string {
	extension := strings.ToLower(path.Ext(name))
	if _, ok := asText(data); ok {
		return cmp.Or(textTypes[extension], "text/plain")
	}
	switch sniffed := http.DetectContentType(data); {
	case sniffed == "application/zip":
		return cmp.Or(zipTypes[extension], sniffed)
	case strings.HasPrefix(sniffed, "text/"): // in an encoding that we cannot name
		return "application/octet-stream"
	default:
		return sniffed
	}
}

// asText returns data in UTF-8, if it is text. A PDF is not, even if it is all ASCII.
func asText(data []byte) ([]byte, bool) {
	text, ok := document.DecodeText(data)
	return text, ok && bytes.IndexByte(text, 0) < 0 && !bytes.HasPrefix(data, []byte("%PDF-"))
}
