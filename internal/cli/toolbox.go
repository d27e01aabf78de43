package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/system"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/scheduler"
)

// toolFlags say what the host offers to manifests.
type toolFlags struct {
	config                string
	tools                 string
	workspace             string
	allowRead, allowWrite []string
	passEnv               []string
	withoutConfig         bool
}

func (f *toolFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "a config `file` to use, and trust, in place of ./"+config.FileName)
	flags.StringVar(&f.tools, "tools", "", "a `file` of the host's tools")
	flags.StringVar(&f.workspace, "workspace", "", "a `folder` for the workspace tools to read and change, as the tree \".\"")
}

// acceptToolsFlag lets one set of flags serve every command of a script, also
// those that need no tool's signature.
func acceptToolsFlag(cmd *cobra.Command) {
	cmd.Flags().String("tools", "", "not needed here, and not read")
}

// addRunFlags adds the flags that matter only when tools are called.
func (f *toolFlags) addRunFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.allowRead, "allow-read", nil, "a `folder` that fs.list and fs.read may use (repeatable)")
	flags.StringArrayVar(&f.allowWrite, "allow-write", nil, "a `folder` that fs.write may use too (repeatable)")
	flags.StringArrayVar(&f.passEnv, "pass-env", nil, "a `variable` with a provider's key, to hand to the commands that flags name (repeatable)")
}

// A toolbox is the config, the tools and the secrets of one invocation.
type toolbox struct {
	config  *config.Config
	held    bool // the config is not trusted, so nothing in it may be used
	secrets *secret.Keeper
	passEnv map[string]string

	entries    map[string]tools.Entry
	fromConfig map[string]bool
	connected  map[*mcp.Server]bool
	agents     []*outside.Agent
	locate     workspace.Locate
	files      []string // that were read
}

// openToolbox reads the config and the tools file. It starts no server.
func (a *app) openToolbox(f toolFlags) (*toolbox, error) {
	b := &toolbox{
		secrets: secret.NewKeeper(os.Environ()), passEnv: map[string]string{}, files: []string{f.tools},
		entries: map[string]tools.Entry{}, fromConfig: map[string]bool{}, connected: map[*mcp.Server]bool{}, locate: noWorkspace,
	}
	if f.withoutConfig {
		b.config = new(config.Config)
	} else if err := b.readConfig(f.config); err != nil {
		return nil, err
	}
	a.cleanups = append(a.cleanups, b.close)
	for _, name := range f.passEnv {
		if b.passEnv[name] = b.secrets.Name(name); b.passEnv[name] == "" {
			return nil, fmt.Errorf("--pass-env %s: the variable is not set", name)
		}
	}
	read, write := f.allowRead, f.allowWrite
	if !b.held {
		read, write = slices.Concat(read, b.config.ReadFolders), slices.Concat(write, b.config.WriteFolders)
	}
	hasOnlyHeldFolders := b.held && len(b.config.ReadFolders)+len(b.config.WriteFolders) > 0 && len(read)+len(write) == 0
	for _, entry := range system.Tools(read, write) {
		b.add(hasOnlyHeldFolders && strings.HasPrefix(entry.Tool.Name, "fs."), entry)
	}
	if f.workspace != "" {
		if err := b.offerWorkspace(f.workspace); err != nil {
			return nil, err
		}
	}
	b.add(true, b.config.Tools...)
	listed, err := readWith(f.tools, func(doc *document.Document) ([]tools.Entry, error) {
		entries, files, err := tools.ReadFile(doc, b.secrets, b.passEnv)
		b.files = append(b.files, files...)
		return entries, err
	})
	b.add(false, listed...)
	return b, err
}

// readConfig trusts a file that the user has named, as it does any other flag.
func (b *toolbox) readConfig(named string) (err error) {
	if named != "" {
		b.config, err = config.Read(named, b.secrets)
	} else if b.config, err = config.Read(config.FileName, b.secrets); errors.Is(err, fs.ErrNotExist) {
		b.config, err = new(config.Config), nil
	}
	if err == nil {
		b.held, b.files = named == "" && !b.config.Trusted(), append(b.files, b.config.Path)
		for i := range b.config.Executors {
			b.config.Executors[i].Held = b.held
		}
	}
	return err
}

func (b *toolbox) add(fromConfig bool, entries ...tools.Entry) {
	for _, entry := range entries {
		b.entries[entry.Tool.Name], b.fromConfig[entry.Tool.Name] = entry, fromConfig
	}
}

func (b *toolbox) untrusted(what string) error {
	return fmt.Errorf(`%s: %s comes from this file, which is new or has changed; read it, and then run "morphogen trust"`, b.config.Path, what)
}

// serversFor returns the MCP servers that the names of some tools call for.
func (b *toolbox) serversFor(names []string) []*mcp.Server {
	return slices.DeleteFunc(slices.Clone(b.config.Servers), func(s *mcp.Server) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			_, known := b.entries[name]
			return !known && strings.HasPrefix(name, s.Name+".")
		})
	})
}

// connect starts servers, all at once, and adds their tools. It returns the
// error of each.
func (b *toolbox) connect(ctx context.Context, servers []*mcp.Server) []error {
	lists, errs := make([][]tools.Entry, len(servers)), make([]error, len(servers))
	var connecting sync.WaitGroup
	for i, server := range servers {
		switch {
		case b.held:
			errs[i] = b.untrusted("the MCP server " + server.Name)
		case !b.connected[server]:
			b.connected[server] = true
			connecting.Go(func() { lists[i], errs[i] = server.Connect(ctx) })
		}
	}
	connecting.Wait()
	for i, list := range lists {
		b.add(true, slices.DeleteFunc(list, func(e tools.Entry) bool { return b.entries[e.Tool.Name].Execute != nil })...)
		if errs[i] != nil {
			errs[i] = errors.New(b.secrets.Blank(errs[i].Error()))
		}
	}
	return errs
}

func (b *toolbox) close() {
	var closing sync.WaitGroup
	for server := range b.connected {
		closing.Go(server.Close)
	}
	for _, agent := range b.agents {
		closing.Go(agent.Close)
	}
	closing.Wait()
}

func (b *toolbox) registry() (*organism.Registry, error) {
	var signatures []organism.Callable
	for _, name := range slices.Sorted(maps.Keys(b.entries)) {
		signatures = append(signatures, b.entries[name].Tool)
	}
	return cells.Builtins().With(signatures...)
}

// executorsFor returns the tools that a run of o may call, once it has made
// sure that each may be used.
func (b *toolbox) executorsFor(o *organism.Organism) (map[string]scheduler.Executor, error) {
	executors := map[string]scheduler.Executor{}
	for name := range o.Signatures().Get("tools").Members() {
		entry, offered := b.entries[name]
		if !offered && strings.HasPrefix(name, "workspace.") { // a pipeline's own tools sort before these
			return nil, fmt.Errorf("the tool %s needs a folder to work in; give --workspace FOLDER", name)
		}
		if !offered && strings.HasPrefix(name, "morph.") {
			return nil, fmt.Errorf(`only a morph's own runs have the tool %s; work it with "morphogen morph press"`, name)
		}
		if !offered {
			return nil, fmt.Errorf(`only "morphogen pipeline" offers the tool %s; run these manifests with "morphogen pipeline run --manifests DIR"`, name)
		}
		if b.held && b.fromConfig[name] {
			return nil, b.untrusted("the tool " + name)
		}
		executors[name] = b.secrets.Guard(entry.Execute)
	}
	return executors, nil
}
