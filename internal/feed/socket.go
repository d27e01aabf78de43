package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	maxMessage = 128 << 10
	// A server that sends more than this is made to wait, since we stop reading.
	messagesPerSecond = 200
	bytesPerSecond    = 2 << 20

	firstRetry = time.Second / 2 // which backOff doubles
	pingEvery  = 30 * time.Second
	// steadyAfter is how long a connection must last for its end to count as a first failure.
	steadyAfter = 30 * time.Second
	// firstMessageWait is how long a single reading waits once the socket is open.
	firstMessageWait = 2 * time.Second
)

// listen keeps a socket open until ctx ends.
func (c *Client) listen(ctx context.Context, permit Permit, s Source, retry signal, report func(Reading)) {
	box := &inbox{keep: s.Keep}
	for failures := 1; ctx.Err() == nil; failures++ {
		began := time.Now()
		report(c.reading(value.Value{}, c.converse(ctx, permit, s, box, report)))
		if time.Since(began) > steadyAfter {
			failures = 1
		}
		select {
		case <-time.After(backOff(firstRetry, failures)):
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (c *Client) firstMessage(ctx context.Context, permit Permit, s Source) Reading {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first Reading
	err := c.converse(ctx, permit, s, &inbox{keep: s.Keep}, func(r Reading) {
		if first = r; r.Status == Loading {
			time.AfterFunc(firstMessageWait, cancel)
		} else {
			cancel()
		}
	})
	if first.Status == OK || first.Status == Loading && ctx.Err() != nil {
		return first
	}
	return c.reading(value.Value{}, err)
}

// converse reports the messages of one connection, and returns why it ended.
func (c *Client) converse(ctx context.Context, permit Permit, s Source, box *inbox, report func(Reading)) error {
	out, err := c.prepare(permit, s.URL, s.Headers)
	if err != nil {
		return err
	}
	conn, err := c.open(ctx, out, s.Subscribe)
	if err != nil {
		return errors.New(out.sent.Blank(err.Error()))
	}
	defer func() { _ = conn.CloseNow() }()
	reportBox := func() {
		if body := box.body(); body.IsZero() {
			report(Reading{Status: Loading})
		} else {
			report(c.reading(body, nil))
		}
	}
	reportBox()

	arrived := make(signal, 1)
	var tasks sync.WaitGroup
	open, hangUp := context.WithCancel(ctx)
	tasks.Go(func() {
		defer hangUp()
		receive(open, conn, out.sent, box, arrived)
	})
	tasks.Go(func() {
		defer hangUp()
		keepAlive(open, conn)
	})
	for pace := rate.NewLimiter(rate.Every(minGap), 1); pace.Wait(open) == nil; {
		select {
		case <-arrived:
			reportBox()
		case <-open.Done():
		}
	}
	hangUp()
	tasks.Wait()
	reportBox() // a server's last words
	return errors.New("the connection dropped")
}

func (c *Client) open(ctx context.Context, out outgoing, subscribe string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	ctx = context.WithValue(ctx, staysPut{}, errors.New("the server redirects, and a socket's address is fixed"))
	conn, response, err := websocket.Dial(ctx, out.url.String(), &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: out.header}) //nolint:bodyclose // Dial does
	switch {
	case err != nil && response != nil:
		return nil, fmt.Errorf("HTTP %d, and no WebSocket", response.StatusCode)
	case err != nil:
		return nil, plain(err)
	}
	conn.SetReadLimit(-1) // at which it would hang up, where we pass over the message
	if subscribe != "" {
		if err := conn.Write(ctx, websocket.MessageText, []byte(subscribe)); err != nil {
			_ = conn.CloseNow()
			return nil, plain(err)
		}
	}
	return conn, nil
}

func receive(ctx context.Context, conn *websocket.Conn, sent *secret.Keeper, box *inbox, arrived signal) {
	messages, volume := rate.NewLimiter(messagesPerSecond, messagesPerSecond), rate.NewLimiter(bytesPerSecond, bytesPerSecond)
	for messages.Wait(ctx) == nil {
		_, message, err := conn.Reader(ctx)
		if err != nil {
			return
		}
		for part := 0; ; part++ {
			data, err := io.ReadAll(io.LimitReader(message, maxMessage+1))
			if err != nil || volume.WaitN(ctx, len(data)) != nil {
				return
			}
			if len(data) <= maxMessage {
				if part == 0 {
					box.add(sent.BlankValue(jsonOrText(data)))
					arrived.raise()
				}
				break
			}
		}
	}
}

// keepAlive returns when the server no longer answers, as after a laptop's sleep.
func keepAlive(ctx context.Context, conn *websocket.Conn) {
	for err := error(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		patience, cancel := context.WithTimeout(ctx, pingEvery)
		err = conn.Ping(patience)
		cancel()
	}
}

// An inbox holds a socket's latest messages, newest first, across its connections.
type inbox struct {
	keep int

	mu       sync.Mutex
	messages []value.Value
}

func (b *inbox) add(message value.Value) {
	if message.IsZero() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = slices.Insert(b.messages, 0, message)
	size := 0
	for i, kept := range b.messages {
		if size += kept.Size(); i == max(b.keep, 1) || size > maxLocalBody {
			b.messages = b.messages[:i]
			break
		}
	}
}

// body returns nothing before the first message.
func (b *inbox) body() value.Value {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case len(b.messages) == 0:
		return value.Value{}
	case b.keep == 0:
		return b.messages[0]
	}
	return value.List(b.messages...)
}
