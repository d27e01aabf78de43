package tools

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// An address is a URL with inputs in its path and in the values of its query.
type address struct {
	url   template
	query map[string]template
}

var (
	origin          = regexp.MustCompile(`^(?i:https?)://[^/?#]+`)
	leadingVariable = regexp.MustCompile(`^\$\{\w+\}(://)?`)
	// One of these in a path makes package url encode it afresh, and so turn an
	// input's %2F into a slash.
	unescaped = regexp.MustCompile(`[^\w.~:/?#\[\]@!$&'()*+,;=%-]`)
)

func (r *toolReader) address(n document.Node) address {
	written := r.template(n.Get("url"))
	a := address{
		url:   written.mapLiterals(func(s string) string { return unescaped.ReplaceAllStringFunc(r.expand(s), url.PathEscape) }),
		query: map[string]template{},
	}
	// What is wrong as written is a problem, and what a variable makes wrong fails the call.
	written.literals[0] = leadingVariable.ReplaceAllLiteralString(written.literals[0], "https://host")
	if err := checkURL(written); err != nil && n.Get("url").Value.Kind() == value.KindText {
		r.Add(n.Get("url").Problem("%v", err))
	} else if r.unset == nil {
		r.unset = checkURL(a.url)
	}

	r.Object(n.Get("query"))
	for name, parameter := range n.Get("query").Members() {
		if r.mentionsInput(name) {
			r.Add(parameter.KeyProblem("%v", errPlace))
		}
		if kind := parameter.Value.Kind(); kind == value.KindNumber || kind == value.KindBool {
			a.query[name] = parseTemplate(parameter.Value.String())
		} else {
			a.query[name] = r.template(parameter).mapLiterals(r.expand)
		}
	}
	return a
}

var errPlace = errors.New("an input may stand in a URL only in its path, or in a value of its query")

func checkURL(t template) error {
	start := origin.FindString(t.literals[0])
	if !t.isLiteral() && (start == "" || start == t.literals[0]) {
		return errPlace
	}
	if start == "" {
		return errors.New("the URL does not start with http:// or https:// and a host")
	}
	for i := range t.inputs {
		before := strings.Join(t.literals[:i+1], "")
		_, query, inQuery := strings.Cut(before, "?")
		parameter := query[strings.LastIndex(query, "&")+1:]
		if strings.Contains(before, "#") || inQuery && !strings.Contains(parameter, "=") {
			return errPlace
		}
	}
	return nil
}

func (a address) fill(inputs value.Value) (*url.URL, error) {
	text := a.url.literals[0]
	for i, name := range a.url.inputs {
		input := reshape.AsText(inputs.Get(name))
		switch {
		case strings.Contains(text, "?"):
			text += url.QueryEscape(input)
		case !staysInSegment(input):
			return nil, fmt.Errorf(`the input %s goes in the path of a URL, so it cannot be empty, "." or ".."`, name)
		default:
			text += url.PathEscape(input)
		}
		text += a.url.literals[i+1]
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the tool's URL is malformed") // err would quote it, secrets and all
	}
	query := url.Values{}
	for name, t := range a.query {
		if parameter, complete := t.fill(inputs); complete {
			query.Set(name, parameter)
		}
	}
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query.Encode(), "&")
	return u, nil
}

// staysInSegment looks past slashes too, for the servers that decode them first.
func staysInSegment(input string) bool {
	steps := strings.FieldsFunc(input, func(c rune) bool { return c == '/' || c == '\\' })
	return len(steps) > 0 && !slices.Contains(steps, ".") && !slices.Contains(steps, "..")
}
