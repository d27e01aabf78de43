package workspace

import (
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/morphogen-go/morphogen/internal/chat"
)

func (e *errand) upload(r *http.Request) error {
	file, header, err := r.FormFile("image")
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	return e.attach(header.Filename, data)
}

func (e *errand) attach(name string, data []byte) error {
	attached, err := e.Chat.Attach(e.ctx, name, data)
	if err != nil {
		return err
	}
	e.detach(attached.Digest)
	e.arrange(func(l *layout) {
		if all := l.Attachments[e.tab.ID]; len(all) < chat.MaxAttachments {
			l.Attachments = with(l.Attachments, e.tab.ID, append(slices.Clip(all), attached))
		} else {
			err = fmt.Errorf("a message can carry %d attachments", chat.MaxAttachments)
		}
	})
	return err
}

func (e *errand) detach(digest string) {
	e.arrange(func(l *layout) {
		left := slices.DeleteFunc(slices.Clone(l.Attachments[e.tab.ID]), func(a chat.Attachment) bool { return a.Digest == digest })
		l.Attachments = with(l.Attachments, e.tab.ID, left)
	})
}
