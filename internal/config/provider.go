package config

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/model"
	"github.com/morphogen-go/morphogen/cells/model/anthropic"
	"github.com/morphogen-go/morphogen/cells/model/openai"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/document"
)

// A provider is a wire format, with the environment variables that its users
// already set.
type provider struct {
	client                   func(model.Endpoint) model.Client
	urlVariable, keyVariable string
	baseURL                  func(variable string) string
	maxTokensField           string
}

var providers = map[string]provider{
	"openai":    {client: openai.New, urlVariable: "OPENAI_BASE_URL", keyVariable: "OPENAI_API_KEY", baseURL: strings.TrimSpace},
	"anthropic": {client: anthropic.New, urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY", baseURL: strings.TrimSpace},
	"ollama":    {client: openai.New, urlVariable: "OLLAMA_HOST", baseURL: ollamaURL, maxTokensField: "max_tokens"},
}

// ProviderURLs returns what the environment says of where each provider is.
func ProviderURLs() (urls []string) {
	for _, name := range []string{"openai", "anthropic", "ollama"} { // the keys of cached answers depend on this order
		urls = append(urls, os.Getenv(providers[name].urlVariable))
	}
	return urls
}

// Provider returns the executor for PROVIDER/ID. An endpoint with no BaseURL
// takes that, and its key, from the provider's usual variables. One with a
// BaseURL takes neither, so that a provider's key never goes to another server.
func Provider(name string, endpoint model.Endpoint, secrets *secret.Keeper) (Executor, error) {
	prefix, id, _ := strings.Cut(name, "/")
	p, known := providers[prefix]
	if !known || id == "" {
		hint := document.Suggest(prefix, slices.Sorted(maps.Keys(providers)))
		if known || id == "" {
			hint = "write openai/ID, anthropic/ID or ollama/ID"
		}
		return Executor{}, fmt.Errorf("%q names no provider and model; %s", name, hint)
	}
	e := Executor{Name: endpoint.Name, Model: name}
	endpoint.Model, endpoint.MaxTokensField = id, cmp.Or(endpoint.MaxTokensField, p.maxTokensField)
	if endpoint.BaseURL == "" {
		endpoint.BaseURL = p.baseURL(os.Getenv(p.urlVariable))
		if endpoint.APIKey == "" && p.keyVariable != "" {
			endpoint.APIKey = secrets.Name(p.keyVariable)
		}
		switch {
		case endpoint.BaseURL != "" && !isWebURL(endpoint.BaseURL):
			e.Unready = fmt.Errorf("%s is not a URL that starts with http:// or https://", p.urlVariable)
		case endpoint.BaseURL == "" && strings.TrimSpace(endpoint.APIKey) == "":
			e.Unready = fmt.Errorf("%s is not set", p.keyVariable)
		}
	}
	endpoint.APIKey = strings.TrimSpace(endpoint.APIKey) // as read from a file with its line end
	e.Client = p.client(endpoint)
	e.Execute = e.Client.Execute
	return e, nil
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// ollamaURL reads OLLAMA_HOST as Ollama does, where the scheme, host and port
// may each be left out, and returns its OpenAI-compatible endpoint.
func ollamaURL(host string) string {
	host = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(host), "/"), "/v1")
	if strings.Contains(host, "://") {
		return host + "/v1"
	}
	address, path, hasPath := strings.Cut(host, "/")
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		name, port = strings.Trim(address, "[]"), "11434"
	}
	if name == "" || name == "0.0.0.0" { // where the server listens, not where it is
		name = "127.0.0.1"
	}
	if hasPath {
		path = "/" + path
	}
	return "http://" + net.JoinHostPort(name, port) + path + "/v1"
}
