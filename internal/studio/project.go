package studio

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
)

const (
	// The studio may be started in a home folder, so the search for manifests is bounded.
	maxProjectEntries = 100_000
	filesInterval     = 50 * time.Millisecond
)

// A project is the folder whose manifests the studio lists.
type project struct {
	folder string

	mu      sync.Mutex
	watched map[string]bool // the files that pages were made from
}

// manifests lists the files that are named as manifests, by their paths from the
// folder, and reports whether it looked everywhere.
func (p *project) manifests() (paths []string, whole bool) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(p.folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxProjectEntries {
			return fs.SkipAll
		}
		if err != nil {
			return fs.SkipDir // which cannot be read
		}
		isHidden := strings.HasPrefix(entry.Name(), ".") && path != "."
		if entry.IsDir() && (isHidden || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if _, ok := organism.IsManifestName(path); ok && !isHidden && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, entries <= maxProjectEntries
}

// watch adds files to those whose changes are announced.
func (p *project) watch(paths ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watched == nil {
		p.watched = map[string]bool{}
	}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.folder, path)
		}
		p.watched[path] = true
	}
}

// stamp changes whenever a watched file does.
func (p *project) stamp() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stamp strings.Builder
	for _, path := range slices.Sorted(maps.Keys(p.watched)) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

// watchFiles polls, and only while a page listens. That needs no handle on each
// folder, and sees a save however an editor makes it, on any file system.
func (s *Server) watchFiles(ctx context.Context) {
	tick := time.NewTicker(filesInterval)
	defer tick.Stop()
	var last string
	var nextSearch time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if s.changes.awaitListener(ctx, ui.FileChanges) != nil {
			return
		}
		if start := time.Now(); start.After(nextSearch) {
			found, _ := s.project.manifests()
			s.project.watch(found...)
			nextSearch = time.Now().Add(50 * time.Since(start)) // a fiftieth of a core
		}
		if stamp := s.project.stamp(); stamp != last {
			last = stamp
			s.changes.announce(ui.FileChanges)
		}
	}
}

// locate checks a manifest's path that came from a browser, and returns it as the
// system writes it.
func (p *project) locate(path string) (string, error) {
	local, err := filepath.Localize(path)
	if _, isManifest := organism.IsManifestName(path); err != nil || !isManifest {
		return "", NotFound(fmt.Sprintf("%q is not the path of a manifest in this project", path))
	}
	return local, nil
}

// line returns a line of a file in the project, or nothing.
func (p *project) line(path string, number int) []rune {
	if !filepath.IsLocal(path) {
		return nil
	}
	text, _ := document.ReadFile(filepath.Join(p.folder, path), document.MaxSize)
	for line := range strings.Lines(string(text)) {
		if number--; number == 0 {
			return []rune(strings.TrimRight(line, "\r\n"))
		}
	}
	return nil
}
