package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Executor is something that answers model calls.
type Executor struct {
	Name            string
	Model           string // PROVIDER/ID, or "" if it is no provider's
	MaxOutputTokens int64
	ContextWindow   int64 // in tokens, or 0 if the config does not say

	Held bool // its config is not trusted
	// Unready is why it cannot be used, such as a key that is not set. That is
	// no error until a run needs it.
	Unready error
	Execute scheduler.Executor
	Client  model.Client   // nil unless it is a provider's
	Agent   *outside.Agent // nil unless it is one
}

// Probe says what would stop a call, without spending any tokens.
func (e *Executor) Probe(ctx context.Context) error {
	switch {
	case e.Unready == nil && e.Client != nil:
		return e.Client.Probe(ctx)
	case e.Unready == nil && e.Agent != nil:
		return e.Agent.Probe(ctx)
	}
	return e.Unready
}

var (
	executorKeys = []string{"price", "maxInFlight", "requestsPerMinute", "maxOutputTokens", "contextWindow"}
	commandKeys  = append([]string{"command", "env"}, executorKeys...)
	providerKeys = append([]string{"model", "baseUrl", "apiKey", "headers", "maxTokensField", "structuredOutput"}, executorKeys...)
)

func readExecutor(name string, n document.Node, dir string, secrets *secret.Keeper, check *document.Checker) Executor {
	r := executorReader{Checker: check, secrets: secrets}
	var e Executor
	switch {
	case name == view.Scripted:
		check.Add(n.KeyProblem("this name marks scripted answers in receipts").WithHint("choose another"))
	case n.Value.Kind() == value.KindText:
		e = r.provider(name, n, document.Node{})
	case !n.Get("command").Missing():
		check.Object(n, commandKeys...)
		e.Execute = command.Command{Name: name, Shell: check.Text(n.Get("command")), Dir: dir, Env: r.table(n.Get("env")), Secrets: secrets}.Model
	case check.Object(n, providerKeys...) && check.Require(n, "model"):
		e = r.provider(name, n.Get("model"), n)
	}
	const most = 1 << 30
	e.Name, e.MaxOutputTokens, e.Unready = name, r.maxOutputTokens(n), cmp.Or(r.unset, e.Unready)
	e.ContextWindow = check.Int(n.Get("contextWindow"), 4096, most)
	if inFlight, rate := check.Int(n.Get("maxInFlight"), 1, most), check.Int(n.Get("requestsPerMinute"), 1, most); inFlight+rate > 0 {
		e.Execute = model.Limit(e.Execute, int(inFlight), float64(rate))
	}
	return e
}

type executorReader struct {
	*document.Checker
	secrets *secret.Keeper
	unset   error // about the variables that it names
}

func (r *executorReader) maxOutputTokens(n document.Node) int64 {
	return r.Int(n.Get("maxOutputTokens"), 1, 1<<40)
}

func (r *executorReader) expanded(n document.Node) string {
	text, err := r.secrets.Expand(r.Text(n))
	r.unset = errors.Join(r.unset, err)
	return text
}

func (r *executorReader) table(n document.Node) map[string]string {
	table := map[string]string{}
	r.Object(n)
	for name, entry := range n.Members() {
		table[name] = r.expanded(entry)
	}
	return table
}

func (r *executorReader) provider(name string, named, n document.Node) Executor {
	key, baseURL := n.Get("apiKey"), n.Get("baseUrl")
	if text := key.Value.TextOrEmpty(); text != "" && !strings.Contains(text, "${") {
		r.Add(key.Problem("a key does not belong in this file").WithHint("put it in an environment variable, and write ${NAME} here"))
	}
	endpoint := model.Endpoint{
		Name: name, BaseURL: r.expanded(baseURL), APIKey: r.expanded(key), Headers: r.table(n.Get("headers")),
		MaxTokensField:  r.OneOf(n.Get("maxTokensField"), "max_completion_tokens", "max_tokens"),
		NoSchema:        !n.Get("structuredOutput").Missing() && !r.Bool(n.Get("structuredOutput")),
		MaxOutputTokens: r.maxOutputTokens(n),
	}
	r.secrets.Learn(endpoint.APIKey)
	if !baseURL.Missing() && r.unset == nil && !isWebURL(endpoint.BaseURL) {
		r.Add(baseURL.Problem("expected a URL that starts with http:// or https://"))
	}
	e, err := Provider(r.Text(named), endpoint, r.secrets)
	if err != nil {
		r.Add(named.Problem("%v", err))
	}
	return e
}

// Serves reports whether a cell's route asks for this executor.
func (e *Executor) Serves(route organism.Route) bool {
	named := func(qualifier, wish string) bool { return wish != "" && (e.Name == wish || e.Name == qualifier+wish) }
	return named("provider:", route.Provider) || named("preset:", route.Preset)
}

// Offers reports whether a route, though it does not name the executor, asks
// for its provider or its model.
func (e *Executor) Offers(route organism.Route) bool {
	provider, id, isProvider := strings.Cut(e.Model, "/")
	return isProvider && route.Preset == "" && route != (organism.Route{}) &&
		(route.Provider == "" || route.Provider == provider) &&
		(route.Model == "" || route.Model == id || route.Model == e.Model || route.Model == e.Name)
}

// String describes the executor for people.
func (e *Executor) String() string {
	if e.Model == "" || e.Model == e.Name {
		return e.Name
	}
	return fmt.Sprintf("%s (%s)", e.Name, e.Model)
}
