package tools

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Any output but these two takes the member of the body that has its name.
const (
	statusPort = "status"
	bodyPort   = "body"
)

func (e *endpoint) outputs(response *http.Response, ports []organism.Port) (value.Value, error) {
	text, err := e.read(response)
	if err != nil {
		return value.Value{}, err
	}
	body, err := value.Parse(text)
	if err != nil {
		if len(text) > 0 && claimsJSON(response) {
			return value.Value{}, fmt.Errorf("the response is not valid JSON: %w", err)
		}
		body = value.Text(string(text))
	}
	outputs := make([]value.Member, len(ports))
	for i, port := range ports {
		v := body.Get(port.Name)
		switch {
		case port.Name == statusPort:
			v = value.Int(response.StatusCode)
		case port.Name == bodyPort && port.Type == organism.Text:
			v = value.Text(string(text))
		case port.Name == bodyPort:
			v = body
		case v.IsZero() && !port.Optional:
			return v, fmt.Errorf("the response has no field %q: %s", port.Name, e.secrets.Head(text))
		}
		outputs[i] = value.Member{Name: port.Name, Value: v}
	}
	return value.Object(outputs...), nil
}

func claimsJSON(response *http.Response) bool {
	mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// read returns the text of a response that is a success.
func (e *endpoint) read(response *http.Response) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(response.Body, value.MaxSize+1))
	switch {
	case response.StatusCode/100 != 2:
		status := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
		return nil, organism.Failf(organism.ToolFailed, "the server answered %s", strings.TrimSuffix(status+": "+e.secrets.Head(data), ": "))
	case err != nil:
		return nil, fmt.Errorf("the response broke off: %w", err)
	case len(data) > value.MaxSize:
		return nil, organism.Failf(organism.BudgetExhausted, "the response is %v", value.ErrTooLarge)
	}
	text, ok := document.DecodeText(data)
	if !ok {
		return nil, errors.New("the response is not UTF-8 text")
	}
	return text, nil
}
