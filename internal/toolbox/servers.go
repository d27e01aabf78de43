package toolbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/receipt"
)

// ConnectAll starts every MCP server of the config, and returns the error of each.
func (b *Box) ConnectAll(ctx context.Context) []error { return b.connect(ctx, b.Config.Servers) }

// ConnectFor starts only the servers that the names of some tools call for.
func (b *Box) ConnectFor(ctx context.Context, names ...string) error {
	needed := slices.DeleteFunc(slices.Clone(b.Config.Servers), func(s *mcp.Server) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			_, known := b.entries[name]
			return !known && strings.HasPrefix(name, s.Name+".")
		})
	})
	return errors.Join(b.connect(ctx, needed)...)
}

// Reconnect makes ready the tools that a run began with.
func (b *Box) Reconnect(ctx context.Context, header *receipt.Receipt) error {
	var names []string
	for name := range header.Host.Get("tools").Members() {
		names = append(names, name)
	}
	if err := b.ConnectFor(ctx, names...); err != nil {
		return err
	}
	for _, name := range names {
		if err := b.SameSafety(name, header); err != nil {
			return err
		}
	}
	return nil
}

// connect starts servers, all at once, and adds their tools.
func (b *Box) connect(ctx context.Context, servers []*mcp.Server) []error {
	lists, errs := make([][]tools.Entry, len(servers)), make([]error, len(servers))
	var connecting sync.WaitGroup
	for i, server := range servers {
		switch {
		case b.Config.Held:
			errs[i] = b.Config.Untrusted("the MCP server " + server.Name)
		case !b.connected[server]:
			b.connected[server] = true
			connecting.Go(func() { lists[i], errs[i] = server.Connect(ctx) })
		}
	}
	connecting.Wait()
	for i, list := range lists {
		b.add(true, slices.DeleteFunc(list, func(e tools.Entry) bool { return b.entries[e.Tool.Name].Execute != nil })...)
		if errs[i] != nil {
			errs[i] = errors.New(b.Secrets.Blank(errs[i].Error()))
		}
	}
	return errs
}

// Keep has an outside agent end with the box.
func (b *Box) Keep(agent *outside.Agent) { b.agents = append(b.agents, agent) }

// Close ends the servers and the agents.
func (b *Box) Close() {
	var closing sync.WaitGroup
	for server := range b.connected {
		closing.Go(server.Close)
	}
	for _, agent := range b.agents {
		closing.Go(agent.Close)
	}
	closing.Wait()
}
