// Package mcp makes the tools of MCP servers into tools of a host.
package mcp

import (
	"cmp"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	defaultConnectTimeout = 30 * time.Second
	defaultCallTimeout    = time.Minute
	maxTimeoutMs          = 1 << 40 // within a time.Duration
)

// Server is an MCP server that the config names.
type Server struct {
	Name string

	command []string // or else url
	dir     string
	url     document.Node
	// variables is the env of a command, or the headers for a URL. Like url, it
	// is expanded on connecting, so that an unused server needs no secrets.
	variables document.Node
	secrets   *secret.Keeper

	connectTimeout, callTimeout time.Duration

	effect   organism.Effect
	tools    document.Node
	policies map[string]organism.Tool // what tools says of each, by the server's name for it

	mu       sync.Mutex
	sessions []*session
}

// ReadConfig reads a map of servers by name, whose commands are to run in dir.
// It adds its problems to check, and starts nothing.
func ReadConfig(n document.Node, dir string, k *secret.Keeper, check *document.Checker) []*Server {
	check.Object(n)
	var servers []*Server
	for name, entry := range n.Members() {
		if !organism.IsPortName(name) {
			check.Add(entry.KeyProblem("%s cannot name a server", value.Text(name).Excerpt()).
				WithHint("use up to 64 letters, digits, _ and -, starting with a letter or _"))
		}
		if !check.Object(entry, "command", "env", "url", "headers", "timeoutMs", "effect", "tools") {
			continue
		}
		s := &Server{Name: name, dir: dir, secrets: k}
		s.readAddress(entry, check)
		s.readPolicies(entry, check)
		timeout := time.Duration(check.Int(entry.Get("timeoutMs"), 1, maxTimeoutMs)) * time.Millisecond
		s.connectTimeout, s.callTimeout = cmp.Or(timeout, defaultConnectTimeout), cmp.Or(timeout, defaultCallTimeout)
		servers = append(servers, s)
	}
	return servers
}

func (s *Server) readAddress(n document.Node, check *document.Checker) {
	command := n.Get("command")
	s.url, s.variables = n.Get("url"), n.Get("headers")
	stray := n.Get("env")
	if !command.Missing() {
		s.variables, stray = stray, s.variables
	}
	switch {
	case command.Missing() == s.url.Missing():
		check.Add(n.Problem("a server has either a command or a url"))
	case !stray.Missing():
		check.Add(stray.KeyProblem("env goes with a command, and headers with a url"))
	case !command.Missing() && command.Value.Index(0).IsZero():
		check.Add(command.Problem("expected a list of the program and its arguments").WithHint("write it like [npx, -y, some-server]"))
	}
	for _, word := range command.Items() {
		s.command = append(s.command, check.Text(word))
	}

	// Naming the variables now keeps them from every child, this server's or not.
	_, _ = s.secrets.Expand(check.Text(s.url))
	check.Object(s.variables)
	for _, text := range s.variables.Members() {
		_, _ = s.secrets.Expand(check.Text(text))
	}
}

func (s *Server) readPolicies(n document.Node, check *document.Checker) {
	effect := check.OneOf(n.Get("effect"), string(organism.Read), string(organism.Idempotent), string(organism.Write))
	s.effect = cmp.Or(organism.Effect(effect), organism.Write)
	s.tools, s.policies = n.Get("tools"), map[string]organism.Tool{}
	check.Object(s.tools)
	for name, entry := range s.tools.Members() {
		if !check.Object(entry, "effect", "retry", "cost", "maxOutputBytes") {
			continue
		}
		var own document.Checker
		policy := organism.ReadTool(s.qualified(name), entry, &own)
		if entry.Get("effect").Missing() {
			policy.Effect = s.effect
		}
		for _, problem := range own.Problems {
			// ReadTool takes a tool with no effect of its own for a write, and so refuses its retry.
			if problem.Code != string(organism.ManifestInvalid) || policy.Effect == organism.Write {
				check.Add(problem)
			}
		}
		s.policies[name] = policy
	}
}

func (s *Server) qualified(tool string) string { return s.Name + "." + tool }

func (s *Server) expand(n document.Node) (string, error) {
	text, err := s.secrets.Expand(n.Value.TextOrEmpty())
	if err != nil {
		return "", n.Problem("%v", err)
	}
	return text, nil
}
