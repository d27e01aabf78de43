// Package transport fetches the bundles that a cell's "via" asks for, from
// folders and web servers that the host has named.
package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Transports are sources of bundles, by name. The zero Transports has none.
type Transports struct{ sources map[string]source }

// A source holds files. Neither its String nor its errors show a secret.
type source interface {
	fmt.Stringer
	// open fails with [fs.ErrNotExist] if the file is not there.
	open(ctx context.Context, file string) (io.ReadCloser, error)
}

// Read reads an object from name to an http(s) base or a folder, which is
// relative to the working folder.
func Read(doc *document.Document) (Transports, error) {
	check := document.Checker{Code: string(organism.ParseFailed)}
	sources := map[string]source{}
	check.Object(doc.Root())
	for name, n := range doc.Root().Members() {
		if name == "$schema" {
			continue
		}
		sources[name] = sourceAt(check.Text(n))
		if sources[name] == nil && n.Value.Kind() == value.KindText {
			check.Add(n.Problem("expected a folder, or a valid http or https address"))
		}
	}
	if err := check.Problems.Err(); err != nil {
		return Transports{}, err
	}
	return Transports{sources}, nil
}

// sourceAt returns nil for a place that is neither kind of source.
func sourceAt(place string) source {
	if place != "" && !strings.Contains(place, "://") {
		return folder(place)
	}
	base, err := url.Parse(place)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil
	}
	return server{base}
}

// Fetch returns the bundle of ref from the transport named via, or nil if via
// is "". Its error is an [*organism.Failure].
func (t Transports) Fetch(ctx context.Context, ref, via string) (*organism.Bundle, error) {
	from := t.sources[via]
	switch {
	case via == "":
		return nil, nil
	case from == nil:
		return nil, organism.Failf(organism.StoreMiss, "no transport is named %q; %s", via, t.hint(via))
	case !value.IsRef(ref):
		return nil, organism.Failf(organism.StoreMiss, "%q is not a digest", ref)
	}
	file, where := organism.BundleName(ref), fmt.Sprintf("the transport %q (%s)", via, from)
	bundle, err := readBundle(ctx, from, file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, organism.Failf(organism.StoreMiss, "%s has no %s", where, file)
	case err != nil:
		return nil, organism.Failf(codeOf(err), "%s: %v", where, err)
	case bundle.Root != ref:
		return nil, organism.Failf(organism.DigestMismatch, "%s: the root of %s is not %s", where, file, ref)
	}
	return bundle, nil
}

func (t Transports) hint(via string) string {
	if hint := document.Suggest(via, slices.Sorted(maps.Keys(t.sources))); hint != "" {
		return hint
	}
	return "define it in a --transports file"
}

func readBundle(ctx context.Context, from source, file string) (*organism.Bundle, error) {
	body, err := from.open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, document.MaxSize+1)) // enough for Parse to refuse
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse(file, data)
	if err != nil {
		return nil, err
	}
	return organism.ReadBundle(doc)
}

// codeOf tells a bundle that was tampered with from one that cannot be read.
func codeOf(err error) organism.Code {
	problems, _ := errors.AsType[document.Problems](err)
	if slices.ContainsFunc(problems, func(p document.Problem) bool { return p.Code == string(organism.DigestMismatch) }) {
		return organism.DigestMismatch
	}
	return organism.IOFailed
}
