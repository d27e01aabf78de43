package workspace

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/store"
)

const (
	maxFolderEntries = 1000
	maxShownText     = 64 << 10
	maxShownImage    = 2 << 20
)

// fileTree draws the folders that are open, and reads no other.
func (s *screen) fileTree() g.Node {
	root, err := os.OpenRoot(s.server.Folder)
	if err != nil {
		return trouble(err)
	}
	defer root.Close()
	return s.folder(root.FS(), ".")
}

func (s *screen) folder(files fs.FS, dir string) g.Node {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return quiet("This folder cannot be read.")
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" || e.Name() == store.DefaultFolder })
	if len(entries) == 0 {
		return quiet("No files yet.")
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return cmp.Or(cmp.Compare(b.Type()&fs.ModeDir, a.Type()&fs.ModeDir), cmp.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name())))
	})
	var lines g.Group
	for _, entry := range entries[:min(len(entries), maxFolderEntries)] {
		name := path.Join(dir, entry.Name())
		icon, state, inside := "file", g.Group{do("file", name), g.If(name == s.layout.File, h.Aria("current", "true"))}, g.Node(nil)
		if entry.IsDir() {
			isOpen := slices.Contains(s.layout.Folders, name)
			icon, state = "chevron-right", g.Group{do("folder", name), aria("expanded", isOpen)}
			if isOpen {
				icon, inside = "chevron-down", s.folder(files, name)
			}
		}
		lines = append(lines, h.Li(h.Button(h.Class("ws-plain"), state, ui.Icon(icon), clipped(entry.Name())), inside))
	}
	if more := len(entries) - maxFolderEntries; more > 0 {
		lines = append(lines, h.Li(h.P(h.Class("muted small"), g.Text("and "), ui.Number(more), g.Text(" more"))))
	}
	return h.Ul(lines)
}

// fileView shows the selected file, which it reads again only once that has changed.
func (s *screen) fileView() g.Node {
	name := s.layout.File
	info, err := s.statFile(name)
	content := trouble(err)
	if err == nil {
		content = s.has.Part("file-content", keyOf(name, info.Size(), info.ModTime()), func() g.Node { return s.fileContent(name) })
	}
	return h.Div(h.Class("ws-facet ws-file"),
		h.Div(h.Class("ws-line"), h.Span(h.Class("grow clip mono muted"), h.Title(name), ui.Text(name)),
			iconButton("message-square", "Mention in the composer", do("stage", "@"+name+" "))),
		content)
}

func (s *screen) statFile(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(s.server.Folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("this file is gone")
	case err == nil && !info.Mode().IsRegular(): // to open a pipe would never return
		return nil, errors.New("this is no plain file")
	}
	return info, err
}

func (s *screen) fileContent(name string) g.Node {
	file, err := os.OpenInRoot(s.server.Folder, name)
	if err != nil {
		return trouble(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxShownImage+1))
	if err != nil {
		return trouble(err)
	}
	kind, shown := http.DetectContentType(data), data[:min(len(data), maxShownText)]
	switch {
	case strings.HasPrefix(kind, "image/") && len(data) <= maxShownImage:
		return h.Img(h.Alt(name), h.Src("data:"+kind+";base64,"+base64.StdEncoding.EncodeToString(data)))
	case bytes.IndexByte(shown, 0) >= 0:
		return quiet("This file is not text.")
	}
	text := strings.ToValidUTF8(strings.TrimPrefix(string(shown), "\uFEFF"), "\uFFFD")
	return g.Group{ui.Code(text), g.If(len(data) > len(shown), quiet("Only its start is shown."))}
}
