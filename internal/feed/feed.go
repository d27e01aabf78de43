// Package feed is all that a morph can reach outside its graph: the sources of
// its pulses, its calls and lookups, and the files that its cards come from.
//
// It knows nothing of morph files or of runs. Its callers give it requests whose
// holes are filled, but for {{secret:NAME}} and {{env:NAME}}. Those are filled in
// just before sending, and blanked in all that comes back.
package feed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/cells/folder"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Config is what a client draws on.
type Config struct {
	// Project is the folder that files:// reads.
	Project string
	// Secrets has named every variable that we use ourselves, which no morph gets.
	Secrets *secret.Keeper
	Keys    Keys
	// Intranet lists hosts that may have private addresses, as an organisation's
	// directory of morphs does. It is only for a client that serves no morph.
	Intranet []string
}

// Engine has the app's own data, in feeds with names such as "git/changes".
type Engine interface {
	// Read returns a feed's rows as a list.
	Read(ctx context.Context, name string) (value.Value, error)
	// Watch calls changed, which does not block, whenever a feed may have changed.
	Watch(name string, changed func()) (stop func())
}

// Client reaches out for any number of morphs. It is safe for concurrent use.
type Client struct {
	config Config
	engine Engine // without which each engine:// pulse reports an error
	http   *http.Client
	dial   dialFunc
}

// New returns a client. It opens nothing.
func New(config Config) *Client {
	c := &Client{config: config, dial: dialChecked}
	c.http = c.newHTTPClient()
	return c
}

// With returns a client that also answers engine://, and shares its connections with c.
func (c *Client) With(engine Engine) *Client {
	with := *c
	with.engine = engine
	return &with
}

// Close closes the connections that are kept for reuse.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Permit is what the user has allowed one morph. The zero Permit allows only engine://.
type Permit struct {
	// Trusted says that the repository is.
	Trusted bool
	// Sends reports whether the user has approved of a credential going to a
	// host, which has no port. If it is nil, none may go anywhere.
	Sends func(c Credential, host string) bool
}

// A Refusal says that something waits for the user's trust or approval.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const errUntrusted Refusal = "the repository is not trusted"

// Source is where a pulse reads from.
type Source struct {
	// URL is http(s), ws(s), files:// or engine://.
	URL     string
	Headers map[string]string
	// Every is the time between fetches. It is adjusted to what the URL allows.
	Every time.Duration

	// Subscribe is sent when a socket opens.
	Subscribe string
	// Keep, unless it is 0, makes a socket's reading the list of its last Keep
	// messages, newest first. Otherwise the reading is its last message.
	Keep int
}

// Status is how a pulse stands.
type Status string

// The statuses of a reading.
const (
	OK      Status = "ok"
	Loading Status = "loading" // a socket has sent nothing yet
	Failed  Status = "error"
	Blocked Status = "blocked"
)

// Reading is what a source gave. Two readings of the same facts are equal, since
// none holds a time or the like.
type Reading struct {
	Status Status
	// Body is there only if the status is OK. An empty response is an empty list.
	Body value.Value
	// Error is why the status is Failed or Blocked. With OK, it says what was left out.
	Error string
}

// Equal reports whether two readings say the same.
func (r Reading) Equal(other Reading) bool {
	return r.Status == other.Status && r.Error == other.Error && r.Body.Equal(other.Body)
}

func (c *Client) reading(body value.Value, err error) Reading {
	switch {
	case errors.As(err, new(Refusal)):
		return Reading{Status: Blocked, Error: err.Error()}
	case err != nil:
		return Reading{Status: Failed, Error: c.config.Secrets.Blank(err.Error())}
	}
	return Reading{Status: OK, Body: c.config.Secrets.BlankAnswerValue(body)}
}

const (
	filesScheme  = "files://"
	engineScheme = "engine://"
)

// IsEngine reports whether the source is the app's own data.
func (s Source) IsEngine() bool { return strings.HasPrefix(s.URL, engineScheme) }

// IsFiles reports whether it is the project's files.
func (s Source) IsFiles() bool { return strings.HasPrefix(s.URL, filesScheme) }

// IsSocket reports whether the source pushes its messages.
func (s Source) IsSocket() bool {
	scheme, _ := address.Split(s.URL)
	return scheme == "ws" || scheme == "wss"
}

// Read reads a source once. Of a socket, it waits a little for the first message.
func (c *Client) Read(ctx context.Context, permit Permit, s Source) Reading {
	if s.IsSocket() {
		return c.firstMessage(ctx, permit, s)
	}
	return c.fetch(ctx, permit, s, new(cached))
}

func (c *Client) fetch(ctx context.Context, permit Permit, s Source, last *cached) Reading {
	if name, ok := strings.CutPrefix(s.URL, engineScheme); ok {
		if c.engine == nil {
			return c.reading(value.Value{}, fmt.Errorf("this host has no %s", s.URL))
		}
		return c.reading(c.engine.Read(ctx, name))
	}
	if !permit.Trusted {
		return c.reading(value.Value{}, errUntrusted)
	}
	if pattern, ok := strings.CutPrefix(s.URL, filesScheme); ok {
		cards, more, err := folder.Read(c.config.Project, pattern)
		reading := c.reading(cards, err)
		if more {
			reading.Error = fmt.Sprintf("more than %d files match, and the rest are left out", folder.MaxFiles)
		}
		return reading
	}
	return c.reading(c.get(ctx, permit, s, last))
}

// Write sets one field in the frontmatter of a project's file. The path may come
// from any row, so it must be within the glob of the morph's own pulse.
func (c *Client) Write(permit Permit, within, path, field, text string) error {
	switch {
	case !permit.Trusted:
		return errUntrusted
	case !folder.Matches(within, path):
		return fmt.Errorf("no files:// pulse of this morph reads %q, so it is not written", path)
	}
	return folder.SetField(c.config.Project, path, field, text)
}
