package chat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// lingering is how long a server may take to close a stream that is complete.
const lingering = 100 * time.Millisecond

// ErrBrokeOff is for a stream that ends before its reply does.
var ErrBrokeOff = errors.New("the stream ended before the reply did")

// receive returns the raw reply and the usage, also beside an error. It goes by
// what came and not by what was asked for, since some servers never stream.
func (c *client) receive(response *http.Response, show func(string), hangUp func()) (scheduler.Answer, error) {
	if show == nil {
		show = func(string) {}
	}
	streamed := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	var body value.Value
	var err error
	if !streamed {
		body, err = ReadBody(response)
	} else if body, err = c.format.Assemble(response, show); err == nil {
		defer time.AfterFunc(lingering, hangUp).Stop()
		_, _ = io.Copy(io.Discard, response.Body) // only a connection read to its end is used again
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fmt.Errorf("the reply is over the ceiling of %d MiB", maxReplyBytes>>20)
	}

	raw, usage := c.format.Record(body)
	usage.Model = cmp.Or(body.Get("model").TextOrEmpty(), c.endpoint.Model)
	if usage.TokensIn == 0 || usage.TokensOut == 0 || streamed && err != nil { // a stream's last count is the one that holds
		usage = scheduler.Usage{Model: usage.Model, Unknown: true}
	}
	if text := c.format.Read(raw).Text; !streamed && text != "" {
		show(text)
	}
	return scheduler.Answer{Raw: raw.With("error", errorIn(body)), Usage: &usage}, err
}

// ReadBody is [Parse] for a whole response.
func ReadBody(response *http.Response) (value.Value, error) {
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return value.Value{}, fmt.Errorf("the reply broke off: %w", err)
	}
	return Parse(data)
}

// Parse reads a body, or one event of a stream. If that reports an error, it
// returns both.
func Parse(data []byte) (value.Value, error) {
	body, err := value.Parse(data)
	if err != nil {
		return value.Value{}, fmt.Errorf("the provider sent no valid JSON: %w", err)
	}
	if reported := errorIn(body); !reported.IsZero() {
		return body, fmt.Errorf("the provider reported an error: %s", excerpt(messageOf(reported)))
	}
	return body, nil
}
