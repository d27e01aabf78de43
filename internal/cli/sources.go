package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/cells/transport"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/internal/toolbox"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// sources are the flags that say where a manifest's children are.
type sources struct {
	modules    []string
	transports string
}

func (s *sources) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.modules, "modules", nil, "a `folder` of manifests that may be embedded by digest (repeatable)")
	flags.StringVar(&s.transports, "transports", "", "a `file` that names the folders and URLs that serve bundles")
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = completeFiles
	}
}

// A project is a manifest file with all that its flags bring.
type project struct {
	doc    *document.Document
	loader organism.Loader
	// findForSpawn leaves out the manifest's own folder, which nobody chose to offer.
	findForSpawn organism.Finder
	// bundles are the file itself, if it is one, and those that transports have given.
	bundles []*organism.Bundle
}

func (a *app) openProject(ctx context.Context, path string, s sources) (*project, error) {
	doc, err := a.readManifest(ctx, path)
	if err != nil {
		return nil, err
	}
	p, err := a.newProject(ctx, filepath.Dir(path), s)
	if err != nil {
		return nil, err
	}
	if p.doc = doc; organism.IsBundle(doc) {
		bundle, err := organism.ReadBundle(doc)
		if err != nil {
			return nil, err
		}
		p.bundles = append(p.bundles, bundle)
	}
	return p, nil
}

// newProject returns a project that has no document yet, and looks for children beside it in folder.
func (a *app) newProject(ctx context.Context, folder string, s sources) (*project, error) {
	for _, folder := range s.modules {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--modules %s: there is no such folder", folder)
		}
	}
	transports, err := readWith(s.transports, transport.Read)
	if err != nil {
		return nil, err
	}
	p := new(project)
	stored := func(ref, via string) (*organism.Bundle, error) {
		return readStore(a, func(s *store.Store) (*organism.Bundle, error) { return scheduler.InStore(ctx, s)(ref, via) })
	}
	remote := func(ref, via string) (*organism.Bundle, error) {
		bundle, err := transports.Fetch(ctx, ref, via)
		if bundle != nil {
			p.bundles = append(p.bundles, bundle)
		}
		return bundle, err
	}
	p.findForSpawn = organism.FirstOf(organism.InFolders(s.modules, stored), remote)
	p.loader.Find = organism.FirstOf(organism.InFolders(append(slices.Clip(s.modules), folder), stored), remote)
	p.loader.Registry = cells.Builtins()
	return p, nil
}

// readManifest reads a file, or the stored manifest that has a digest.
func (a *app) readManifest(ctx context.Context, name string) (*document.Document, error) {
	if !value.IsRef(name) {
		if meant := manifestMeant(name); meant != "" {
			return nil, fmt.Errorf("%s: no such file; did you mean %q?", name, meant)
		}
		return readDocument(name)
	}
	manifest, err := readStore(a, func(s *store.Store) (value.Value, error) { return s.Manifest(ctx, name) })
	if err == nil && manifest.IsZero() {
		err = fmt.Errorf("%s: there is no such manifest in %s", name, a.dir)
	}
	return document.FromValue(name, manifest), err
}

// manifestMeant returns the NAME.morphogen.yaml, or the like, that a missing file is short for.
func manifestMeant(path string) string {
	if path == "-" || !isMissing(path) {
		return ""
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(path, filepath.Ext(path)), ".morphogen")
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		if info, err := os.Stat(stem + ".morphogen" + extension); err == nil && !info.IsDir() {
			return stem + ".morphogen" + extension
		}
	}
	return ""
}

// load compiles a manifest file, and prints its warnings.
func (a *app) load(ctx context.Context, path string, s sources, box *toolbox.Box) (*organism.Organism, *project, error) {
	p, err := a.openProject(ctx, path, s)
	if err != nil {
		return nil, nil, err
	}
	if len(box.Config.Servers) > 0 {
		// Only a server can say what its tools are, and only those that the tree
		// names are started.
		if sealed, err := p.loader.Seal(p.doc); err != nil {
			return nil, nil, err
		} else if err := box.ConnectFor(ctx, sealed.ToolNames()...); err != nil {
			return nil, nil, err
		}
	}
	if p.loader.Registry, err = box.Registry(); err != nil {
		return nil, nil, err
	}
	o, err := p.loader.Load(p.doc)
	if problems, ok := errors.AsType[document.Problems](err); ok {
		o, err = p.loadAsCompiled(problems)
	}
	if err == nil {
		a.warn(o.Warnings())
	}
	return o, p, err
}

// loadAsCompiled tries again with the signatures of the pipeline's and the morphs'
// tools, in case those are what is missing. No other manifest should pay for compiling them.
func (p *project) loadAsCompiled(without document.Problems) (*organism.Organism, error) {
	lacking := func(problems document.Problems) int {
		return len(slices.DeleteFunc(slices.Clone(problems), func(p document.Problem) bool { return p.Code != string(organism.ToolUnknown) }))
	}
	if lacking(without) == 0 {
		return nil, without
	}
	loader := p.loader
	var signatures []organism.Tool
	for _, entry := range new(forge.Repo).Tools() {
		signatures = append(signatures, entry.Tool)
	}
	for _, tool := range compile.Registry().Tools() {
		signatures = append(signatures, *tool)
	}
	for _, tool := range signatures {
		if more, err := loader.Registry.With(tool); err == nil { // or the user has one of that name
			loader.Registry = more
		}
	}
	o, err := loader.Load(p.doc)
	if with, ok := errors.AsType[document.Problems](err); ok && lacking(with) == lacking(without) {
		return nil, without
	}
	return o, err
}

// inspect is load for a command that runs nothing.
func (a *app) inspect(ctx context.Context, path string, f inspectFlags) (*organism.Organism, error) {
	box, err := a.openToolbox(f.tools)
	if err != nil {
		return nil, err
	}
	o, _, err := a.load(ctx, path, f.sources, box)
	return o, err
}

type inspectFlags struct {
	sources sources
	tools   toolFlags
}

func (f *inspectFlags) addFlags(cmd *cobra.Command) {
	f.sources.addFlags(cmd)
	f.tools.addFlags(cmd)
}

func (a *app) warn(warnings document.Problems) {
	for _, warning := range warnings {
		warning.Message = "warning: " + warning.Message
		a.stderr.line("%v", warning)
	}
}

// keepBundle checks a bundle, and puts it in the store.
func (a *app) keepBundle(ctx context.Context, bundle *organism.Bundle) (*organism.Manifest, error) {
	sealed, err := organism.Loader{}.Seal(document.FromValue("bundle", bundle.Value()))
	if err != nil {
		return nil, err
	}
	s, err := a.openStore()
	if err != nil {
		return nil, err
	}
	return sealed, s.PutBundle(ctx, sealed, bundle)
}

// keepBundles puts the bundles that have come so far in the store, where a run
// looks for their values.
func (a *app) keepBundles(ctx context.Context, p *project) error {
	for ; len(p.bundles) > 0; p.bundles = p.bundles[1:] {
		if _, err := a.keepBundle(ctx, p.bundles[0]); err != nil {
			return err
		}
	}
	return nil
}
