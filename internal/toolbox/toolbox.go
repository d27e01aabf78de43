// Package toolbox gathers what a host offers to manifests: its config, its
// secrets, and the tools that are built in, configured or served over MCP.
package toolbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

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
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Options say where the tools come from. The zero Options use the config of the
// working folder, if there is one.
type Options struct {
	Config        string // a file that the user has named, and so trusts
	WithoutConfig bool
	Workspace     string // the folder of the workspace tools
	// The folders of the fs tools, besides those of the config.
	AllowRead, AllowWrite []string
	// PassEnv names the secret variables that commands outside the config get.
	PassEnv []string
}

// A Box is the config, the tools and the secrets of one invocation.
type Box struct {
	Config  *config.Config
	Secrets *secret.Keeper
	Env     map[string]string // the variables of [Options.PassEnv]
	Locate  workspace.Locate  // the trees in which agents work
	Files   []string          // that were read

	entries    map[string]tools.Entry
	fromConfig map[string]bool
	connected  map[*mcp.Server]bool
	agents     []*outside.Agent
}

// Open reads the config. It starts no server.
func Open(o Options) (_ *Box, err error) {
	b := &Box{
		Config: new(config.Config), Secrets: secret.NewKeeper(os.Environ()), Env: map[string]string{}, Locate: noWorkspace,
		entries: map[string]tools.Entry{}, fromConfig: map[string]bool{}, connected: map[*mcp.Server]bool{},
	}
	if !o.WithoutConfig {
		if b.Config, err = config.Find(o.Config, b.Secrets); err != nil {
			return nil, err
		}
		b.Files = append(b.Files, b.Config.Path)
	}
	for _, name := range o.PassEnv {
		if b.Env[name] = b.Secrets.Name(name); b.Env[name] == "" {
			return nil, fmt.Errorf("--pass-env %s: the variable is not set", name)
		}
	}
	b.offerBuiltins(o.AllowRead, o.AllowWrite)
	if o.Workspace != "" {
		if err := b.offerWorkspace(o.Workspace); err != nil {
			return nil, err
		}
	}
	b.add(true, b.Config.Tools...)
	return b, nil
}

func (b *Box) offerBuiltins(read, write []string) {
	c := b.Config
	if !c.Held {
		read, write = slices.Concat(read, c.ReadFolders), slices.Concat(write, c.WriteFolders)
	}
	hasOnlyHeldFolders := c.Held && len(c.ReadFolders)+len(c.WriteFolders) > 0 && len(read)+len(write) == 0
	for _, entry := range system.Tools(read, write) {
		b.add(hasOnlyHeldFolders && strings.HasPrefix(entry.Tool.Name, "fs."), entry)
	}
}

// offerWorkspace adds the workspace tools, with one tree.
func (b *Box) offerWorkspace(folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("--workspace %s: there is no such folder", folder)
	}
	b.Locate = func(tree string) (string, error) {
		if tree != "." {
			return "", errors.New(`the tree of --workspace is named "."`)
		}
		return folder, nil
	}
	b.Add(workspace.Tools(b.Locate)...)
	return nil
}

func noWorkspace(string) (string, error) { return "", errors.New("name its folder with --workspace") }

// AddFile adds the tools of a file that the user has named.
func (b *Box) AddFile(doc *document.Document) error {
	entries, files, err := tools.ReadFile(doc, b.Secrets, b.Env)
	b.Files = append(append(b.Files, doc.Name), files...)
	b.Add(entries...)
	return err
}

// Add adds tools that need no trust, in place of any with the same names.
func (b *Box) Add(entries ...tools.Entry) { b.add(false, entries...) }

func (b *Box) add(fromConfig bool, entries ...tools.Entry) {
	for _, entry := range entries {
		b.entries[entry.Tool.Name], b.fromConfig[entry.Tool.Name] = entry, fromConfig
	}
}

// Names lists the tools in order. A server's are among them once it is connected.
func (b *Box) Names() []string { return slices.Sorted(maps.Keys(b.entries)) }

// Entry returns the tool with a name.
func (b *Box) Entry(name string) (_ tools.Entry, known bool) {
	entry, known := b.entries[name]
	return entry, known
}

// IsFromConfig reports whether a tool, or all that it may reach, comes from the config.
func (b *Box) IsFromConfig(name string) bool { return b.fromConfig[name] }

// IsHeld reports whether a tool must wait for its config to be trusted.
func (b *Box) IsHeld(name string) bool { return b.Config.Held && b.fromConfig[name] }

// Registry returns the built-in fns with the signatures of the tools.
func (b *Box) Registry() (*organism.Registry, error) {
	var signatures []organism.Callable
	for _, name := range b.Names() {
		signatures = append(signatures, b.entries[name].Tool)
	}
	return cells.Builtins().With(signatures...)
}

// ExecutorsFor returns the tools that a run of o may call, once it has made
// sure that each may be used.
func (b *Box) ExecutorsFor(o *organism.Organism) (map[string]scheduler.Executor, error) {
	executors := map[string]scheduler.Executor{}
	for name := range o.Signatures().Get("tools").Members() {
		entry, offered := b.entries[name]
		switch {
		case !offered:
			return nil, notOffered(name)
		case b.IsHeld(name):
			return nil, b.Config.Untrusted("the tool " + name)
		}
		executors[name] = b.Secrets.Guard(entry.Execute)
	}
	return executors, nil
}

// notOffered is the error for a tool of which only the signature is known.
func notOffered(name string) error {
	switch family, _, _ := strings.Cut(name, "."); family {
	case "workspace": // a pipeline's own tools sort before these
		return fmt.Errorf("the tool %s needs a folder to work in; give --workspace FOLDER", name)
	case "morph":
		return fmt.Errorf(`only a morph's own runs have the tool %s; work it with "morphogen morph press"`, name)
	}
	return fmt.Errorf(`only "morphogen pipeline" offers the tool %s; run these manifests with "morphogen pipeline run --manifests DIR"`, name)
}

// SameSafety keeps a run that has begun from speaking for the config about what a tool may do.
func (b *Box) SameSafety(name string, header *receipt.Receipt) error {
	entry, known := b.entries[name]
	if !known {
		return fmt.Errorf("the run uses the tool %q, which is no longer defined", name)
	}
	then, now := header.Host.Get("tools").Get(name), entry.Tool
	if then.Get("effect").TextOrEmpty() != string(cmp.Or(now.Effect, organism.Write)) || now.Confirm && then.Get("confirm").IsZero() {
		return fmt.Errorf(`the tool %q has another effect or confirm than when the run began; go on with "morphogen run --from"`, name)
	}
	return nil
}
