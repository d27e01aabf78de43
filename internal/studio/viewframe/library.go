package viewframe

import (
	"context"
	"fmt"
	"path"
	"sync"

	"github.com/morphogen-go/morphogen/internal/npmcache"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
)

// A library is some files of a package, each after those that it imports.
type library struct {
	npmcache.Package
	files []string
	// word, if there is one, is what a view mentions to get it.
	word string
}

// pinned returns the libraries. React 18 is the last that runs without a bundler.
func pinned() []library {
	return []library{
		{Package: npmcache.Package{
			Name: "react", Version: "18.3.1",
			Integrity: "sha512-wS+hAgJShR0KhEvPJArfuPVN1+Hz1t0Y6n5jLrGQbkb4urgPE/0Rve+1kMB1v/oWgHgm4WIcV+i7F2pTVj+2iQ==",
		}, files: []string{"umd/react.production.min.js"}},
		{Package: npmcache.Package{
			Name: "react-dom", Version: "18.3.1",
			Integrity: "sha512-5m4nQKp+rZRb09LNH59GM4BxTh9251/ylbKIbpe7TpGxfJ+9kv6BLkLBXIjjspbgbnIBNqlI23tRnTWT0snUIw==",
		}, files: []string{"umd/react-dom.production.min.js"}},
		{Package: npmcache.Package{
			Name: "htm", Version: "3.1.1",
			Integrity: "sha512-983Vyg8NwUE7JkZ6NmOqpCZ+sh1bKv2iYTlUkzlWmA5JD2acKoxd4KVxbMmxX/85mtfdnDmTFoNKcg5DGAvxNQ==",
		}, files: []string{"dist/htm.module.js"}},
		{Package: npmcache.Package{
			Name: "animejs", Version: "4.5.0",
			Integrity: "sha512-NQimYX+lz8WaXonGS9zVVoviCIAjONeJayxacUditaivYLqyXgGjFKjuyl0aUUhFKm5MriX9ty1TGovNzoJQWA==",
		}, files: []string{"dist/bundles/anime.esm.min.js"}, word: "anime"},
		{Package: npmcache.Package{
			Name: "three", Version: "0.188.0",
			Integrity: "sha512-GaivmqgAanchd5Jcw3qV2BY6HwWjkJsYDIuG7MHFNAiVFqrJJjgUtZR+wfCNNIfoWb7pFGcI5nywzfeyvCamYg==",
		}, files: []string{"build/three.core.js", "build/three.module.js"}, word: "three"},
	}
}

type module struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// libraries keeps what it has read, by package.
type libraries struct {
	mu   sync.Mutex
	read map[string]map[string][]byte
}

// of returns the modules that a view needs, and fetches those that the user's cache lacks.
func (l *libraries) of(ctx context.Context, view compile.View) (modules []module, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.read == nil {
		l.read = map[string]map[string][]byte{}
	}
	for _, lib := range pinned() {
		if lib.word != "" && !uses(view, lib.word) {
			continue
		}
		if l.read[lib.Name] == nil {
			if err = lib.Fetch(ctx); err == nil {
				l.read[lib.Name], err = lib.Read(lib.files...)
			}
			if err != nil {
				return nil, fmt.Errorf("a view's libraries come once from your npm registry, and that failed: %w", err)
			}
		}
		for _, file := range lib.files {
			modules = append(modules, module{path.Base(file), string(l.read[lib.Name][file])})
		}
	}
	return modules, nil
}
