// Package install gets morphs from files, GitHub and directories. It saves
// nothing: the catalog does that, after checking the morph, and switches it off.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/feed"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
)

const gitHub = "https://raw.githubusercontent.com"

// Installer fetches from GitHub's raw files and from the hosts of its directories, and from nowhere else.
type Installer struct {
	// Directories are the URLs of the organisation's own indexes.
	Directories []string
	// GitHub stands in for https://raw.githubusercontent.com.
	GitHub string
}

// Morph is a morph's file, with a "source" that says where it came from.
type Morph struct {
	ID   string // its file's name, less .json
	From string
	Text []byte
}

// Get fetches owner/repo/path.json, which may end in @branch, or a URL.
func (in Installer) Get(ctx context.Context, ref string) (Morph, error) {
	from, err := in.locate(strings.TrimSpace(ref))
	if err != nil {
		return Morph{}, err
	}
	data, err := in.download(ctx, from)
	if err != nil {
		return Morph{}, err
	}
	return stamped(path.Base(from.Path), shown(from), data)
}

// File reads a morph from a file.
func File(name string) (Morph, error) {
	if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > morph.MaxSize) {
		return Morph{}, fmt.Errorf("%s is not a file of up to %d KB", name, morph.MaxSize>>10)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return Morph{}, err
	}
	// The copy may be committed or shared, so it says nothing of this machine's folders.
	return stamped(filepath.Base(name), filepath.Base(name), data)
}

func (in Installer) locate(ref string) (*url.URL, error) {
	if strings.HasPrefix(ref, "github.com/") {
		ref = "https://" + ref
	}
	if page, ok := strings.CutPrefix(ref, "https://github.com/"); ok {
		page, _, _ = strings.Cut(page, "?")
		if parts := strings.SplitN(page, "/", 4); len(parts) == 4 && (parts[2] == "blob" || parts[2] == "raw") {
			ref = in.gitHub() + "/" + parts[0] + "/" + parts[1] + "/" + parts[3]
		}
	}
	if !strings.Contains(ref, "://") {
		file, branch, _ := strings.Cut(ref, "@")
		parts := strings.SplitN(file, "/", 3)
		if len(parts) < 3 || !strings.HasSuffix(file, ".json") || slices.ContainsFunc(strings.Split(file+"/"+cmp.Or(branch, "HEAD"), "/"), isNoName) {
			return nil, fmt.Errorf("%q is not of the form owner/repo/path.json, which may end in @branch", ref)
		}
		ref = in.gitHub() + (&url.URL{Path: "/" + path.Join(parts[0], parts[1], cmp.Or(branch, "HEAD"), parts[2])}).EscapedPath()
	}
	from, err := url.Parse(ref)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	for _, known := range append([]string{in.gitHub()}, in.Directories...) {
		if u, err := url.Parse(known); err == nil && u.Scheme == from.Scheme && u.Host == from.Host {
			return from, nil
		}
	}
	return nil, fmt.Errorf("morphs are fetched only from GitHub and from your directories, not from %s; download the file, and install that", from.Host)
}

func isNoName(part string) bool { return part == "" || part == "." || part == ".." }

func (in Installer) gitHub() string { return cmp.Or(in.GitHub, gitHub) }

func (in Installer) download(ctx context.Context, from *url.URL) ([]byte, error) {
	var config feed.Config
	if !strings.HasPrefix(from.String(), gitHub+"/") {
		config.Intranet = []string{from.Hostname()}
	}
	client := feed.New(config)
	defer client.Close()
	data, err := client.Download(ctx, from, morph.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", shown(from), err)
	}
	return data, nil
}

// shown leaves out what may hold a token.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }

// stamped sets "source", which no signature covers.
func stamped(file, from string, data []byte) (Morph, error) {
	id := strings.TrimSuffix(file, path.Ext(file))
	f, err := morph.Parse(id+".json", data)
	if err != nil {
		return Morph{}, err
	}
	text, err := morph.Amend(data, "source", value.Object(
		value.Member{Name: "url", Value: value.Text(from)},
		value.Member{Name: "fingerprint", Value: value.Text(f.Written.Digest().String())},
		value.Member{Name: "at", Value: value.Text(time.Now().UTC().Format(time.RFC3339))},
	))
	return Morph{ID: id, From: from, Text: text}, err
}
