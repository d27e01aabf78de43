package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Rejectf returns the failure of a call that no retry can mend.
func Rejectf(format string, args ...any) error {
	return organism.Failf(organism.ProviderRejected, format, args...)
}

// explain gives any error its code.
func explain(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*organism.Failure](err); ok {
		return failure
	}
	switch status, ok := errors.AsType[*statusError](err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case ok && !status.mayPass():
		return Rejectf("%v", err)
	}
	return organism.Failf(organism.ProviderError, "%v", err)
}

// A statusError is a response other than a success.
type statusError struct {
	status int
	header http.Header
	body   []byte
}

func (e *statusError) Error() string {
	body, _ := value.Parse(e.body)
	status := strings.TrimSpace(fmt.Sprintf("the provider answered %d %s", e.status, http.StatusText(e.status)))
	if message := excerpt(cmp.Or(messageOf(errorIn(body)), body.Get("message").TextOrEmpty(), string(e.body))); message != "" {
		status += ": " + message
	}
	if e.status == http.StatusNotFound && body.Kind() != value.KindObject { // the API itself would answer in JSON
		status += "; check the base URL, and whether it should end in /v1"
	}
	return status
}

// outOfCredit holds what tells such a 429 from one that a wait would mend.
var outOfCredit = []string{"insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded"}

func (e *statusError) mayPass() bool {
	switch e.status {
	case http.StatusTooManyRequests:
		return !slices.ContainsFunc(outOfCredit, func(code string) bool { return strings.Contains(string(e.body), code) })
	case http.StatusRequestTimeout, http.StatusConflict:
		return true
	}
	return e.status >= http.StatusInternalServerError
}

// MayPass reports whether a wait could mend a provider's answer with this status and body.
func MayPass(status int, body string) bool {
	return (&statusError{status: status, body: []byte(body)}).mayPass()
}

// errorIn returns the error that a body or an event reports, if any.
func errorIn(body value.Value) value.Value {
	if body.Kind() == value.KindList { // as Gemini sends it
		body = body.Index(0)
	}
	for _, reported := range []value.Value{body.Get("error"), body.Get("choices").Index(0).Get("error")} {
		if reported.Len() > 0 || reported.TextOrEmpty() != "" {
			return reported
		}
	}
	return value.Value{}
}

func messageOf(reported value.Value) string {
	return cmp.Or(reported.Get("message").TextOrEmpty(), reported.TextOrEmpty(), reported.String())
}

// excerpt makes a provider's words fit for a message. It cuts between words, so
// that a secret which they echo is whole, and can be redacted, or gone.
func excerpt(text string) string {
	const most = 1000
	text = strings.Join(strings.Fields(strings.ToValidUTF8(text, "?")), " ")
	if len(text) > most {
		return text[:strings.LastIndexByte(text[:most], ' ')+1] + "…"
	}
	return text
}
