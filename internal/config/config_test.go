package config

import (
	"testing"

	"github.com/morphogen-go/morphogen/organism"
)

// The rest of this package is tested through the command, in testdata/script.

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{
		"":                       "http://127.0.0.1:11434/v1",
		"0.0.0.0":                "http://127.0.0.1:11434/v1",
		":8080":                  "http://127.0.0.1:8080/v1",
		"gpu.example":            "http://gpu.example:11434/v1",
		"[::1]":                  "http://[::1]:11434/v1",
		"gpu.example:80/ollama/": "http://gpu.example:80/ollama/v1",
		"https://gpu.example":    "https://gpu.example/v1",
		"http://gpu.example/v1/": "http://gpu.example/v1",
	} {
		if got := ollamaURL(host); got != want {
			t.Errorf("%q gives %s, want %s", host, got, want)
		}
	}
}

func TestRoutes(t *testing.T) {
	for _, c := range []struct {
		name, model    string
		route          organism.Route
		serves, offers bool
	}{
		{"", "", organism.Route{}, false, false},
		{"fast", "", organism.Route{Preset: "fast"}, true, false},
		{"preset:fast", "", organism.Route{Provider: "acme", Preset: "fast"}, true, false},
		{"preset:fast", "", organism.Route{Provider: "fast"}, false, false},
		{"provider:acme", "", organism.Route{Provider: "acme"}, true, false},
		{"acme", "", organism.Route{Model: "acme"}, false, false},
		{"big", "openai/a/b", organism.Route{}, false, false},
		{"big", "openai/a/b", organism.Route{Provider: "openai"}, false, true},
		{"big", "openai/a/b", organism.Route{Model: "a/b"}, false, true},
		{"big", "openai/a/b", organism.Route{Provider: "openai", Model: "c"}, false, false},
		{"big", "openai/a/b", organism.Route{Provider: "openai", Preset: "small"}, false, false},
	} {
		if e := (Executor{Name: c.name, Model: c.model}); e.Serves(c.route) != c.serves || e.Offers(c.route) != c.offers {
			t.Errorf("wrong for %+v", c)
		}
	}
}
