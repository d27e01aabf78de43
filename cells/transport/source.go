package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/morphogen-go/morphogen/cells/internal/redirect"
)

type folder string

func (f folder) String() string { return string(f) }

func (f folder) open(_ context.Context, file string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(f), file))
}

// A server's base may hold credentials and a query. Both are sent, and neither is shown.
type server struct{ base *url.URL }

func (s server) String() string { return s.base.Scheme + "://" + s.base.Host + s.base.EscapedPath() }

func (s server) open(ctx context.Context, file string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base.JoinPath(file).String(), nil)
	if err != nil {
		return nil, withoutAddresses(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutAddresses(err)
	}
	status := response.StatusCode
	if status == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	if status == http.StatusNotFound || status == http.StatusGone {
		return nil, fs.ErrNotExist
	}
	return nil, fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
}

const timeLimit = time.Minute // for one whole download

var client = &http.Client{Timeout: timeLimit, CheckRedirect: redirect.Check}

var quoted = regexp.MustCompile(` ?"(\\.|[^"\\])*"`)

// withoutAddresses drops what package http quotes in an error: the URL of the
// request, and that of a broken redirect.
func withoutAddresses(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return errors.New(quoted.ReplaceAllString(err.Error(), ""))
}
