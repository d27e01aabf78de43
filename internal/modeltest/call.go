package modeltest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Call is one request to a model.
type Call struct {
	Index  int // among the server's calls
	At     time.Time
	Path   string
	Header http.Header
	Body   string

	// The rest is the same in either format.

	Model     string
	Stream    bool
	MaxTokens int64
	Text      string      // of the system, the user and the model, in order; not of Results
	Schema    value.Value // for structured output; only Body has its order
	Tools     []string    // those that may be called
	Results   []ToolResult
	Files     []File
}

// ToolResult is what the model is told of one of its calls.
type ToolResult struct {
	Tool, Text string
	IsError    bool
}

// File is an image or a document.
type File struct {
	MediaType string
	Data      []byte
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// A callReader takes both formats at once, since their keys do not clash.
type callReader struct {
	Call
	unanswered map[string]string // the tools that were called, by id
	err        error
}

// readCall fails on the mistakes for which providers are known to answer 400.
func readCall(r *http.Request, data []byte) (Call, error) {
	body, err := value.Parse(data)
	c := callReader{Call{At: time.Now(), Path: r.URL.Path, Header: r.Header, Body: string(data)}, map[string]string{}, err}
	c.Model = body.Get("model").TextOrEmpty()
	c.Stream, _ = body.Get("stream").Bool()
	c.MaxTokens, _ = either(body.Get("max_completion_tokens"), body.Get("max_tokens")).Int()
	c.Schema = either(body.Get("response_format").Get("json_schema"), body.Get("output_config").Get("format")).Get("schema")
	for tool := range body.Get("tools").Items() {
		name := either(tool.Get("function"), tool).Get("name").TextOrEmpty()
		if len(name) > 64 || !toolName.MatchString(name) || slices.Contains(c.Tools, name) {
			c.err = fmt.Errorf("the tool name %q is invalid or repeated", name)
		}
		c.Tools = append(c.Tools, name)
	}
	if body.Get("tool_choice").Get("type").TextOrEmpty() == "none" {
		c.Tools = nil
	}
	c.readContent(body.Get("system"))
	for message := range body.Get("messages").Items() {
		c.readMessage(message)
	}
	if len(c.unanswered) > 0 {
		c.err = fmt.Errorf("these calls have no result: %v", c.unanswered)
	}
	return c.Call, c.err
}

func (c *callReader) readMessage(message value.Value) {
	if id, ok := message.Get("tool_call_id").Text(); ok {
		text := message.Get("content").TextOrEmpty()
		c.readResult(id, text, strings.HasPrefix(text, `{"error":`))
		return
	}
	c.readContent(message.Get("content"))
	for call := range message.Get("tool_calls").Items() {
		c.unanswered[call.Get("id").TextOrEmpty()] = call.Get("function").Get("name").TextOrEmpty()
	}
}

func (c *callReader) readContent(content value.Value) {
	if text, ok := content.Text(); ok {
		c.readText(text)
	}
	for part := range content.Items() {
		switch source := part.Get("source"); part.Get("type").TextOrEmpty() {
		case "text":
			c.readText(part.Get("text").TextOrEmpty())
		case "tool_use":
			c.unanswered[part.Get("id").TextOrEmpty()] = part.Get("name").TextOrEmpty()
		case "tool_result":
			failed, _ := part.Get("is_error").Bool()
			c.readResult(part.Get("tool_use_id").TextOrEmpty(), part.Get("content").Index(0).Get("text").TextOrEmpty(), failed)
		case "image", "document":
			c.readFile(source.Get("media_type").TextOrEmpty(), source.Get("data").TextOrEmpty())
		case "image_url", "file":
			url := either(part.Get("image_url").Get("url"), part.Get("file").Get("file_data")).TextOrEmpty()
			mediaType, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
			c.readFile(mediaType, data)
		}
	}
}

func (c *callReader) readText(text string) {
	if strings.TrimSpace(text) == "" {
		c.err = fmt.Errorf("the text after %q is blank", c.Text)
	}
	if c.Text != "" {
		c.Text += "\n\n"
	}
	c.Text += text
}

func (c *callReader) readResult(id, text string, failed bool) {
	tool, ok := c.unanswered[id]
	if !ok {
		c.err = fmt.Errorf("the result %q has no call", id)
	}
	delete(c.unanswered, id)
	c.Results = append(c.Results, ToolResult{tool, text, failed})
}

func (c *callReader) readFile(mediaType, encoded string) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		c.err = err
	}
	c.Files = append(c.Files, File{mediaType, data})
}

func either(a, b value.Value) value.Value {
	if a.IsZero() {
		return b
	}
	return a
}
