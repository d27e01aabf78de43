package chat

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
)

var (
	binaryTypes  = []string{"image/gif", "image/jpeg", "image/png", "image/webp", PDF}
	textSubtypes = []string{"json", "x-ndjson", "xml", "yaml", "x-yaml", "toml", "javascript", "sql"}
)

// attach adds files to the user's message, each after a line that names it.
func (c *composer) attach(ctx context.Context, files []organism.FileRef) error {
	for _, file := range files {
		mediaType, _, _ := mime.ParseMediaType(file.MediaType)
		if !isText(mediaType) && !slices.Contains(binaryTypes, mediaType) {
			return Rejectf("the file %q is of type %q; a model takes text, PDF, GIF, JPEG, PNG and WebP", file.Name, file.MediaType)
		}
		data, err := c.request.Blobs.Blob(ctx, file.Digest)
		if failure, ok := errors.AsType[*organism.Failure](err); ok {
			return failure
		} else if err != nil {
			return organism.Failf(organism.IOFailed, "cannot read the file %q: %v", file.Name, err)
		}
		heading := fmt.Sprintf("The file %q (data):", file.Name)
		if !isText(mediaType) {
			c.say(heading)
			c.add(Part{Name: file.Name, MediaType: mediaType, Base64: base64.StdEncoding.EncodeToString(data)})
			continue
		}
		text, ok := document.DecodeText(data)
		if !ok {
			return Rejectf("the file %q is of type %q, but is not valid Unicode", file.Name, file.MediaType)
		}
		c.say(heading + "\n" + fenced(string(text)))
	}
	return nil
}

// isText also knows suffixes, as in image/svg+xml.
func isText(mediaType string) bool {
	subtype := mediaType[strings.LastIndexAny(mediaType, "/+")+1:]
	return strings.HasPrefix(mediaType, "text/") || slices.Contains(textSubtypes, subtype)
}

// fenced puts text in a code fence that nothing in it can close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
