package chat

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/morphogen-go/morphogen/cells/system"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// The limits on what a message carries.
const (
	MaxAttachments    = 8
	MaxAttachmentSize = 5 << 20 // which every provider takes
)

// A Message is what the user sends.
type Message struct {
	Text        string
	Attachments []Attachment
	// Literal makes it text, even if it reads as a /command.
	Literal bool
	// FromMorph says that a morph wrote it, and not a person.
	FromMorph bool
}

// An Attachment is an image or a PDF in the store, as a file port carries it.
type Attachment struct {
	Digest    string `json:"digest"`
	MediaType string `json:"mediaType"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
}

// An Outcome is what is left for the screen to do.
type Outcome struct {
	// Tab is the tab that was opened, loaded or set to work, if it is another.
	Tab string
	// Stage is a prompt for the composer of that tab, which has not been sent.
	Stage string
	// Command is one that the screen carries out, without its slash, and Args what followed it.
	Command, Args string
	// Report is Markdown to show.
	Report string
}

// Attach keeps an image or a PDF, for a message to carry. Its content says what it is.
func (c *Chat) Attach(ctx context.Context, name string, data []byte) (Attachment, error) {
	mediaType := system.MediaType(name, data)
	switch {
	case len(data) > MaxAttachmentSize:
		return Attachment{}, fmt.Errorf("%s is %s, over the limit of 5 MiB", quoted(name), humanize.IBytes(uint64(len(data))))
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}, mediaType):
		return Attachment{}, fmt.Errorf("%s is no PNG, JPEG, GIF or WebP image, and no PDF", quoted(name))
	}
	file, err := scheduler.KeepFile(ctx, environment().GuardBlobs(c.Store), name, mediaType, data)
	if err != nil {
		return Attachment{}, err
	}
	return value.To[Attachment](file.Value())
}

// Bytes returns the content of an attachment.
func (c *Chat) Bytes(ctx context.Context, digest string) ([]byte, error) {
	parsed, ok := value.ParseDigest(digest)
	if !ok {
		return nil, fmt.Errorf("%s is no digest", quoted(digest))
	}
	return c.Store.Blob(ctx, parsed)
}

func (a Attachment) file() (value.Value, error) {
	v, err := value.From(a)
	if err == nil {
		_, err = organism.ReadFileRef(v)
	}
	return v, err
}

// Send begins a turn, or carries out a /command. It returns once the turn is in
// the transcript. After an error nothing has happened, so the draft should stay.
func (c *Chat) Send(ctx context.Context, id string, m Message) (Outcome, error) {
	if name, args, ok := ParseCommand(m.Text); ok && !m.Literal {
		m.Text = args
		return c.command(ctx, request{tab: id, Message: m}, name)
	}
	return Outcome{}, c.begin(ctx, request{tab: id, Message: m, kind: chat.Turn})
}
