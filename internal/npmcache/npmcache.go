// Package npmcache fetches pinned packages from the user's npm registry into the
// user's cache, and reads files from them. It needs neither Node nor npm, and
// runs nothing that it fetches.
package npmcache

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"
)

const (
	maxTarball = 64 << 20
	patience   = 5 * time.Minute // as npm's
)

// ErrNotFetched says that the cache has no sound copy of a package.
var ErrNotFetched = errors.New("not fetched yet")

// Package is one version of a package.
type Package struct {
	Name, Version string
	Integrity     string // "sha512-…", as `npm view NAME@VERSION dist.integrity` prints it
}

func (p Package) String() string { return p.Name + "@" + p.Version }

// Fetch puts the package in the cache, unless it is there.
func (p Package) Fetch(ctx context.Context) error {
	if _, err := p.cached(); !errors.Is(err, ErrNotFetched) {
		return err
	}
	tarball, err := p.download(ctx)
	if err != nil {
		return fmt.Errorf("fetch %s: %w", p, err)
	}
	file, err := p.file()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(file, tarball, 0o600)
}

// Read returns the files that match any of some [path.Match] patterns, by their
// paths inside the package. It uses the cache alone.
func (p Package) Read(patterns ...string) (map[string][]byte, error) {
	tarball, err := p.cached()
	if err != nil {
		return nil, err
	}
	files, err := unpack(tarball, patterns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	return files, nil
}

func (p Package) file() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "morphogen", "npm", url.PathEscape(p.String())+".tgz"), err
}

// cached checks the hash at each use, since a cache is anyone's to damage.
func (p Package) cached() ([]byte, error) {
	file, err := p.file()
	if err != nil {
		return nil, err
	}
	tarball, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && integrity(tarball) != p.Integrity {
		return nil, fmt.Errorf("%s: %w", p, ErrNotFetched)
	}
	return tarball, err
}

func integrity(tarball []byte) string {
	sum := sha512.Sum512(tarball)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

func (p Package) download(ctx context.Context) ([]byte, error) {
	config, err := readConfig()
	if err != nil {
		return nil, err
	}
	registry, err := config.registry(p.Name)
	if err != nil {
		return nil, err
	}
	client, err := config.client()
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	address := registry.JoinPath(p.Name, "-", path.Base(p.Name)+"-"+p.Version+".tgz")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s; check the registry and its token in your .npmrc", address.Host, response.Status)
	}
	tarball, err := io.ReadAll(io.LimitReader(response.Body, maxTarball))
	if err != nil {
		return nil, err
	}
	if integrity(tarball) != p.Integrity {
		return nil, fmt.Errorf("what %s sent does not have the pinned hash, so it was not kept", address.Host)
	}
	return tarball, nil
}

func unpack(tarball []byte, patterns []string) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return nil, err
	}
	files, unmatched := map[string][]byte{}, slices.Clone(patterns)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		_, name, _ := strings.Cut(header.Name, "/") // the top folder may have any name
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		if header.Typeflag != tar.TypeReg || !slices.ContainsFunc(patterns, matches) {
			continue
		}
		if files[name], err = io.ReadAll(archive); err != nil {
			return nil, err
		}
		unmatched = slices.DeleteFunc(unmatched, matches)
	}
	if len(unmatched) > 0 {
		return nil, fmt.Errorf("it has no file %s", unmatched[0])
	}
	return files, nil
}
