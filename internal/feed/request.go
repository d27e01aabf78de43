package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/morphogen-go/morphogen/cells/address"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	maxRemoteBody = 512 << 10
	maxLocalBody  = 2 << 20
	maxLookupBody = 256 << 10
)

// Request is a call or a lookup.
type Request struct {
	// Method is by default GET, or POST if there is a body.
	Method  string
	URL     string
	Headers map[string]string
	// Body is sent as it is if it is text, and as JSON otherwise. No credential
	// is filled into it, since a row could then name one and have it published.
	Body value.Value
}

// Response is a success. Any other status is an error, such as "HTTP 403".
type Response struct {
	Status int
	// Body is text where it was no JSON, and missing where it was empty.
	Body value.Value
}

// Call sends a request under the rules of a pulse.
func (c *Client) Call(ctx context.Context, permit Permit, r Request) (Response, error) {
	return c.respond(ctx, permit, r, 0)
}

// Lookup sends a GET that may not be redirected.
func (c *Client) Lookup(ctx context.Context, permit Permit, url string, headers map[string]string) (Response, error) {
	ctx = context.WithValue(ctx, staysPut{}, errors.New("the server redirects, and a lookup follows no redirect"))
	return c.respond(ctx, permit, Request{URL: url, Headers: headers}, maxLookupBody)
}

// Download gets a file that the user has asked for, from that origin alone.
func (c *Client) Download(ctx context.Context, from *url.URL, limit int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	if _, err := address.Check(from.String()); err != nil && (from.Scheme != "https" || !c.isIntranet(from.Hostname())) {
		return nil, err
	}
	ctx = context.WithValue(ctx, staysHome{}, errors.New("the server redirects to another host"))
	got, err := c.send(ctx, outgoing{url: from, header: usualHeader()}, Request{}, limit)
	return got.body, plain(err)
}

func usualHeader() http.Header {
	return http.Header{"Accept": {"application/json, */*;q=0.5"}, "User-Agent": {"morphogen"}}
}

func (c *Client) respond(ctx context.Context, permit Permit, r Request, limit int) (Response, error) {
	got, err := c.exchange(ctx, permit, r, limit)
	if err != nil {
		return Response{}, err
	}
	return Response{got.status, c.config.Secrets.BlankAnswerValue(got.sent.BlankValue(jsonOrText(got.body)))}, nil
}

// cached is the last good response of a pulse.
type cached struct {
	etag string
	body value.Value
}

func (c *Client) get(ctx context.Context, permit Permit, s Source, last *cached) (value.Value, error) {
	headers := map[string]string{}
	maps.Copy(headers, s.Headers)
	// The tag is the server's text, and so must not be able to name a credential.
	if last.etag != "" && !strings.Contains(last.etag, "{{") {
		headers["If-None-Match"] = last.etag
	}
	got, err := c.exchange(ctx, permit, Request{URL: s.URL, Headers: headers}, 0)
	if err != nil {
		return value.Value{}, err
	}
	if got.status != http.StatusNotModified {
		body, err := parseJSON(got.body)
		if err != nil {
			return value.Value{}, fmt.Errorf("the response is not JSON: %s", got.sent.Blank(err.Error()))
		}
		*last = cached{got.etag, got.sent.BlankValue(body)}
	}
	if last.body.IsZero() {
		return value.List(), nil
	}
	return last.body, nil
}

// A reply has not been blanked yet. sent knows the credentials that it could echo.
type reply struct {
	status int
	etag   string
	body   []byte
	sent   *secret.Keeper
}

// exchange takes a limit of 0 for that of a pulse.
func (c *Client) exchange(ctx context.Context, permit Permit, r Request, limit int) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	out, err := c.prepare(permit, r.URL, r.Headers)
	if err != nil {
		return reply{}, err
	}
	got, err := c.send(ctx, out, r, limit)
	if err != nil {
		return reply{}, errors.New(c.config.Secrets.Blank(out.sent.Blank(plain(err).Error())))
	}
	return got, nil
}

func (c *Client) send(ctx context.Context, out outgoing, r Request, limit int) (reply, error) {
	method, content := http.MethodGet, io.Reader(nil)
	if !r.Body.IsZero() {
		text, isText := r.Body.Text()
		if !isText {
			text = r.Body.String()
		}
		mediaType := "application/json"
		if _, err := value.Parse([]byte(text)); err != nil {
			mediaType = "text/plain; charset=utf-8"
		}
		method, content = http.MethodPost, strings.NewReader(text)
		out.header.Set("Content-Type", cmp.Or(out.header.Get("Content-Type"), mediaType))
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(strings.ToUpper(r.Method), method), out.url.String(), content)
	if err != nil {
		return reply{}, err
	}
	request.Header = out.header
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status/100 != 2 && status != http.StatusNotModified {
		return reply{}, fmt.Errorf("HTTP %d", status)
	}
	if limit == 0 {
		if limit = maxRemoteBody; address.IsLocal(response.Request.URL.Hostname()) {
			limit = maxLocalBody
		}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if len(body) > limit {
		err = fmt.Errorf("the response is larger than %d KB", limit>>10)
	}
	if err != nil && request.Method != http.MethodGet { // it has had its effect, and must not seem to have failed
		body, err = nil, nil
	}
	return reply{response.StatusCode, response.Header.Get("ETag"), body, out.sent}, err
}

// An outgoing request has passed the rules, and holds the values of its credentials.
type outgoing struct {
	url    *url.URL
	header http.Header
	sent   *secret.Keeper
}

func (c *Client) prepare(permit Permit, rawURL string, headers map[string]string) (outgoing, error) {
	if !permit.Trusted {
		return outgoing{}, errUntrusted
	}
	// This fails for a hole in the host, so no credential can choose where it goes.
	written, err := address.Check(rawURL)
	if err != nil {
		return outgoing{}, err
	}
	f := filler{config: c.config, permit: permit, host: strings.ToLower(written.Hostname()), sent: secret.NewKeeper(nil)}
	out := outgoing{header: usualHeader(), sent: f.sent}
	if out.url, err = address.Check(f.fillURL(rawURL)); err != nil {
		return outgoing{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		text := strings.TrimSpace(f.fill(headers[name], func(s string) string { return s }))
		if err := address.CheckHeader(name); err != nil {
			return outgoing{}, err
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			return outgoing{}, fmt.Errorf("the header %q holds a character that HTTP forbids, such as a line break", name)
		}
		out.header.Set(name, text)
	}
	return out, f.err
}
