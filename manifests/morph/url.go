package morph

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphogen-go/morphogen/cells/address"
)

// Scheme returns https, http, wss, ws, engine or files, or "" while the URL waits for a var.
func (p *Pulse) Scheme() string {
	scheme, _ := address.Split(p.URL)
	return scheme
}

// Remote reports whether the pulse reads from another machine.
func (p *Pulse) Remote() bool {
	scheme, host := address.Split(p.URL)
	return scheme != "engine" && scheme != "files" && !address.IsLocal(address.Hostname(host))
}

// checkAddress checks where a request would go. What waits for a var is checked once the var has a value.
func checkAddress(text string, schemes ...string) error {
	if strings.HasPrefix(text, varOpening) {
		return nil
	}
	scheme, host := address.Split(text)
	if !slices.Contains(schemes, scheme) {
		return fmt.Errorf("the URL starts with none of %s://", strings.Join(schemes, "://, "))
	}
	withoutVars := replaceHoles(host, func(hole string) (string, bool) { return "", strings.HasPrefix(hole, "var:") })
	switch {
	case strings.Contains(withoutVars, "{{"):
		return errors.New("a hole stands in the URL's host, where only {{var:NAME}} may")
	case withoutVars != host:
		return nil
	}
	_, err := address.Check(scheme + "://" + host)
	return err
}

func checkFeed(text string) error {
	scheme, _ := address.Split(text)
	_, rest, _ := strings.Cut(text, "://")
	switch scheme {
	case "engine":
		if rest == "" {
			return errors.New("the URL names no feed of the engine")
		}
		return nil
	case "files":
		glob := replaceHoles(rest, func(string) (string, bool) { return "x", true })
		if leavesProject(glob) {
			return errors.New("the path leaves the project")
		}
		return checkGlob(glob)
	}
	return checkAddress(text, "https", "http", "wss", "ws", "engine", "files")
}

func leavesProject(name string) bool {
	name = strings.ReplaceAll(name, `\`, "/")
	return path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") || len(name) > 1 && name[1] == ':'
}

func checkGlob(text string) error {
	if text == "" || !doublestar.ValidatePattern(text) {
		return fmt.Errorf("%s is no glob", quote(text))
	}
	return nil
}

func checkLink(text string) error {
	if scheme, host := address.Split(text); scheme != "http" && scheme != "https" || host == "" {
		return errors.New("a link must start with https:// or http:// and a host")
	}
	return nil
}

// checkImage lets a row choose an image's host, since no credential goes there. It is checked when it is filled in.
func checkImage(text string) error {
	if scheme, host := address.Split(text); scheme == "https" && strings.Contains(host, "{{") ||
		scheme == "http" && strings.HasPrefix(host, "127.0.0.1:{{") {
		return nil
	}
	return checkAddress(text, "https", "http")
}

func checkFrame(text string) error {
	if scheme, server := address.Split(text); scheme == "ui" && server != "" {
		return nil
	}
	return checkAddress(text, "https", "ui")
}

// startsWithScheme reports whether a template for a link or image has its scheme written out, and so can be judged now.
func startsWithScheme(format, template string) bool {
	written, _, _ := strings.Cut(template, "{{")
	return strings.Contains(written, ":") && (format == "link" || format == "image" || format == "attachment")
}
