package chat

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/morphogen-go/morphogen/cells/internal/redirect"
)

const (
	maxReplyBytes = 64 << 20 // a stream takes some hundred bytes for a token
	maxErrorBytes = 64 << 10
)

var httpClient = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 1024, // the default of 2 would have most parallel calls connect anew
	},
	CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if redirect.Check(next, via) != nil {
			return http.ErrUseLastResponse // whose status says that another attempt would be no use
		}
		return nil
	},
}

// HTTP is the client for the SDKs to send with. It caps every body, and reports
// a failed response itself, in one form for both.
type HTTP struct{}

// Do sends a request. A response that it returns is a success.
func (HTTP) Do(request *http.Request) (*http.Response, error) {
	response, err := httpClient.Do(request)
	if quotesURL, ok := errors.AsType[*url.Error](err); ok {
		err = quotesURL.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status says enough without it
		return nil, &statusError{response.StatusCode, response.Header, body}
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	return response, nil
}
