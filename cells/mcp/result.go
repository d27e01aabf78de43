package mcp

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// outputs turns the result of a call into an object by port.
func (t remoteTool) outputs(ctx context.Context, result value.Value, blobs scheduler.Blobs) (value.Value, error) {
	content, data := result.Get("content"), result.Get("structuredContent")
	text := contentText(content)
	switch {
	case result.Kind() != value.KindObject:
		return t.fail("returned %s in the place of a result", result.Kind())
	case result.Get("isError").Equal(value.Bool(true)):
		return value.Value{}, organism.Failf(organism.ToolFailed, "%s", cmp.Or(text, data.String(), t.Name+" reported an error, and gave no reason"))
	case cmp.Or(result.Get("resultType").TextOrEmpty(), "complete") != "complete":
		return t.fail("did not finish, but answered %s; a run can give it no further input", result.Get("resultType").Excerpt())
	case t.structured && data.IsZero():
		return t.fail("has an output schema, but returned no structured content")
	}
	files, err := t.keepFiles(ctx, content, blobs)
	if err != nil {
		return value.Value{}, err
	}
	outputs := []value.Member{
		{Name: "text", Value: value.Text(text)},
		{Name: "data", Value: data},
		{Name: "file", Value: files.Index(0)},
		{Name: "files", Value: files},
	}
	for port, property := range t.fields {
		outputs = append(outputs, value.Member{Name: port, Value: data.Get(property)})
	}
	return value.Object(outputs...), nil
}

// contentText gives a line to each text, embedded text and link.
func contentText(content value.Value) string {
	var lines []string
	for block := range content.Items() {
		if text, ok := firstPresent(block.Get("text"), block.Get("resource").Get("text"), block.Get("uri")).Text(); ok {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// keepFiles stores the images, sounds and embedded bytes, and lists them if
// there are any.
func (t remoteTool) keepFiles(ctx context.Context, content value.Value, blobs scheduler.Blobs) (files value.Value, err error) {
	for block := range content.Items() {
		holder := firstPresent(block.Get("resource"), block)
		encoded, ok := firstPresent(holder.Get("blob"), holder.Get("data")).Text()
		if !ok {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return t.fail("returned a file that is not in base64")
		}
		name := firstPresent(holder.Get("uri"), block.Get("type")).TextOrEmpty()
		file, err := scheduler.KeepFile(ctx, blobs, name, cmp.Or(holder.Get("mimeType").TextOrEmpty(), "application/octet-stream"), data)
		if err != nil {
			return value.Value{}, err
		}
		files = files.Append(file.Value())
	}
	return files, nil
}

func (t remoteTool) fail(format string, args ...any) (value.Value, error) {
	return value.Value{}, organism.Failf(organism.ToolFailed, "%s "+format, append([]any{t.Name}, args...)...)
}
