package studio

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"sync"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// invitations are tokens that work once, each in a file that only its owner can read.
type invitations struct {
	mu    sync.Mutex
	files map[string]string // by token
}

// Invite writes into a folder a file that takes a browser to a page, and returns
// its path. That is fit for a command line, which other users of the machine can
// read. The file goes when it is used, or when the studio ends.
func (s *Server) Invite(folder, page string) (path string, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, "studio-*.html")
	if err != nil {
		return "", err
	}
	address := tokenURL(s.guard.home(s.guard.address), page, s.guard.invitations.add(file.Name()))
	err = h.Doctype(h.HTML(h.Lang("en"),
		h.Head(h.TitleEl(g.Text("Morphogen")), h.Meta(g.Attr("http-equiv", "refresh"), h.Content("0; url="+address))),
		h.Body(h.A(h.Href(address), g.Text("Open the studio"))),
	)).Render(file)
	return file.Name(), errors.Join(err, file.Close())
}

func (v *invitations) add(file string) (token string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if token = rand.Text(); v.files == nil {
		v.files = map[string]string{}
	}
	v.files[token] = file
	return token
}

func (v *invitations) redeem(token string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	file, ok := v.files[token]
	if ok {
		delete(v.files, token)
		_ = os.Remove(file) // it is worthless now
	}
	return ok
}

func (v *invitations) withdraw() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, file := range v.files {
		_ = os.Remove(file) // it is worthless now
	}
	clear(v.files)
}
