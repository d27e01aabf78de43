// Package config reads morphogen.yaml, which defines the executors, tools and
// MCP servers that manifests may name. docs/config.md describes it.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// FileName is the config that is looked for in the working folder.
const FileName = "morphogen.yaml"

// Config is one config file. The zero Config is that of a project without one.
type Config struct {
	Path      string     // as it was named
	Executors []Executor // as they were written; the first is the default
	Prices    receipt.Prices
	Tools     []tools.Entry
	Servers   []*mcp.Server
	// The folders that the built-in tools may use.
	ReadFolders, WriteFolders []string
	// Held says that nothing in it may be used, since it is not trusted. [Find] sets it.
	Held bool

	content value.Value
}

// Find reads the file that the user has named, and so trusts. For "" it reads that
// of the working folder, which need not be there.
func Find(named string, secrets *secret.Keeper) (*Config, error) {
	if named != "" {
		return Read(named, secrets)
	}
	c, err := Read(FileName, secrets)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat("morphogen.yml"); err == nil {
			return nil, errors.New("morphogen.yml: a config is read only under the name " + FileName + "; rename it")
		}
		return new(Config), nil
	} else if err != nil {
		return nil, err
	}
	c.Held = !c.Trusted()
	for i := range c.Executors {
		c.Executors[i].Held = c.Held
	}
	return c, nil
}

// Read reads a config file. It runs nothing, and connects to nothing.
func Read(path string, secrets *secret.Keeper) (*Config, error) {
	doc, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	root, dir := doc.Root(), filepath.Dir(path)
	c := &Config{Path: path, Prices: receipt.Prices{}, content: root.Value}
	check := &document.Checker{Code: string(organism.ParseFailed)}
	check.Object(root, "executors", "prices", "tools", "mcp", "folders")

	prices := root.Get("prices")
	check.Object(prices)
	for name, price := range prices.Members() {
		c.Prices[name] = receipt.ReadPrice(price, check)
	}
	executors := root.Get("executors")
	check.Object(executors)
	for _, name := range executors.WrittenKeys() {
		n := executors.Get(name)
		executor := readExecutor(name, n, dir, secrets, check)
		if price := n.Get("price"); !price.Missing() {
			c.Prices[name] = receipt.ReadPrice(price, check)
		} else if price, listed := c.Prices[executor.Model]; listed && prices.Get(name).Missing() {
			c.Prices[name] = price
		}
		c.Executors = append(c.Executors, executor)
	}
	c.Tools = tools.ReadConfig(root.Get("tools"), dir, secrets, check)
	c.Servers = mcp.ReadConfig(root.Get("mcp"), dir, secrets, check)
	if folders := root.Get("folders"); check.Object(folders, "read", "write") {
		c.ReadFolders, c.WriteFolders = readFolders(folders.Get("read"), dir, check), readFolders(folders.Get("write"), dir, check)
	}
	return c, check.Problems.Err()
}

// readFolders reads one folder or a list, relative to the config's own.
func readFolders(n document.Node, dir string, check *document.Checker) (folders []string) {
	add := func(n document.Node) {
		folder := filepath.FromSlash(check.Text(n))
		if folder == "" && n.Value.Kind() == value.KindText {
			check.Add(n.Problem("the text is empty").WithHint(`write "." for this folder`))
		}
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		folders = append(folders, folder)
	}
	if n.Value.Kind() != value.KindList && !n.Missing() {
		add(n)
	}
	for _, item := range n.Items() {
		add(item)
	}
	return folders
}
