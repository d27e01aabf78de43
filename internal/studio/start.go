package studio

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// argumentFields start from the file of arguments beside the manifest, if it has one that fits.
func (s *Server) argumentFields(r *http.Request, manifest string, o *organism.Organism) []field {
	var sample value.Value
	name, _ := organism.IsManifestName(manifest)
	s.project.watch(name + ".args.json")
	if doc, err := document.Read(filepath.Join(s.Folder, name+".args.json")); err == nil && o.CheckArgs(doc.Root()) == nil {
		sample = doc.Root().Value
	}
	var fields []field
	for _, end := range o.Arguments() {
		port := o.Port(end)
		start := sample.Get(o.Cells[end.Cell].ID).Get(port.Name)
		if port.Type == organism.File {
			start = value.Value{}
		}
		fields = append(fields, portField(o.ArgumentName(end), port, start, wantsJSON(r)))
	}
	return fields
}

func (s *Server) startForm(r *http.Request, name string, found Inspection) g.Node {
	fields := s.argumentFields(r, name, found.Organism)
	return ui.Form(organismURL(name), h.Div(h.Class("stack"),
		h.Div(h.ID("arguments"), h.Class("stack arguments"), g.Map(fields, field.html),
			g.If(len(fields) == 0, h.P(h.Class("muted"), g.Text("It takes no arguments.")))),
		g.Iff(found.Err != nil, func() g.Node { return ui.Notice(ui.Bad, ui.Text(found.Err.Error())) }),
		g.Map(found.Warnings, func(warning string) g.Node { return ui.Notice(ui.Warn, ui.Text(warning)) }),
		g.If(len(found.Warnings) > 0, h.P(h.Class("muted small"), g.Text("A run takes the flags that "), h.Code(g.Text("morphogen serve")), g.Text(" was given."))),
		h.Div(h.ID("go"), h.Class("row"), ui.Button(ui.Accent, "play", "Run", h.ID("start")), jsonSwitch(r, fields...)),
	))
}

func (s *Server) start(r *http.Request) (string, error) {
	manifest, err := s.project.locate(r.PathValue("manifest"))
	if err != nil {
		return "", err
	}
	found := s.Launcher.Inspect(r.Context(), manifest)[0]
	if found.Err != nil {
		return "", found.Err
	}
	uploads, err := os.MkdirTemp("", "morphogen-uploads-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(uploads)
	o, args, files := found.Organism, value.Object(), map[string]string{}
	for i, f := range s.argumentFields(r, manifest, o) {
		end := o.Arguments()[i]
		if f.widget == fileWidget {
			if _, upload, err := r.FormFile(f.name); err == nil {
				if files[f.label], err = save(upload, uploads); err != nil {
					return "", f.blame(err)
				}
			} else if f.required {
				return "", f.blame(errors.New("choose a file"))
			}
			continue
		}
		v, err := f.readWhole(r.PostForm)
		if err != nil {
			return "", err
		} else if v.IsZero() {
			continue
		}
		if failure := o.Port(end).Check("argument", v); failure != nil { // which would otherwise cost a failed run
			return "", fieldError{f.name, errors.New(failure.Message)}
		}
		args = o.SetArgument(args, end, v)
	}
	run, err := s.Launcher.Start(r.Context(), manifest, args, files)
	return ui.RunURL(run), err
}

// save writes an upload under its own name, somewhere below a folder.
func save(upload *multipart.FileHeader, below string) (path string, err error) {
	content, err := upload.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(below, "")
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, filepath.Base(upload.Filename))
	return path, os.WriteFile(path, data, 0o600)
}
