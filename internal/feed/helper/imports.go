package helper

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds where a script may import from. It reads the text and does not
// parse it, so it also takes what stands in a comment: a file too many is only
// one more to approve.

func javaScriptEndings() []string {
	return []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
}

func isScript(path string) bool {
	return filepath.Ext(path) == ".py" || slices.Contains(javaScriptEndings(), filepath.Ext(path))
}

// importsOf returns each path that a file's imports may stand for, whether or not
// it exists. roots are the folders in which Python looks.
func importsOf(path, text, project string, roots []string) []string {
	switch folder := filepath.Dir(path); {
	case filepath.Base(path) == "package.json":
		return mainOf(folder, text)
	case filepath.Ext(path) == ".py":
		return append(pythonImports(folder, text, roots), namedScripts(text, folder, project)...)
	default:
		return append(javaScriptImports(folder, text), namedScripts(text, folder, project)...)
	}
}

var (
	// javaScriptImport matches a relative path, with its quotes, after the word that imports it.
	javaScriptImport = pattern(`\b(?:from|import|require)(?:[\s(]|//.*|/\*(?s:.*?)\*/)*("\.[^"\n]*"|'\.[^'\n]*'|\x60\.[^\x60\n]*\x60)`)
	// quotedName matches a file's name in quotes, or after a hole of a template.
	quotedName = pattern(`["'\x60}]([^"'\x60{}\n]+\.[a-z]{2,3})["'\x60?#]`)
	mainField  = pattern(`"main"\s*:\s*"([^"]+)"`)
	// pythonImport matches "import NAMES" and "from MODULE import NAMES".
	pythonImport = pattern(`(?:\bfrom[ \t]*([\pL\pN_.]+)[ \t]*)?\bimport\b[ \t]*(\([^)]*\)|[^\n;]*)`)
	pythonName   = pattern(`[\pL_][\pL\pN_.]*`)
	pythonLoad   = pattern(`\b(?:import_module|__import__)\(\s*["']([\pL\pN_.]+)["']`)
	comment      = pattern(`#.*`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

func javaScriptImports(folder, text string) (paths []string) {
	for _, match := range javaScriptImport().FindAllStringSubmatch(text, -1) {
		written := match[1][1 : len(match[1])-1]
		paths = append(paths, modulesAt(filepath.Join(folder, written))...)
		if address, err := url.Parse(written); err == nil && address.Path != written { // to import, it is a URL
			paths = append(paths, modulesAt(filepath.Join(folder, address.Path))...)
		}
	}
	return paths
}

// namedScripts returns those that are only named, as a worker's or a child process's is.
// Some calls start from the file's folder, and others from the working one.
func namedScripts(text, folder, project string) (paths []string) {
	for _, match := range quotedName().FindAllStringSubmatch(text, -1) {
		if isScript(match[1]) {
			paths = append(paths, filepath.Join(folder, match[1]), filepath.Join(project, match[1]))
		}
	}
	return paths
}

func mainOf(folder, text string) (paths []string) {
	for _, match := range mainField().FindAllStringSubmatch(text, -1) {
		paths = append(paths, modulesAt(filepath.Join(folder, match[1]))...)
	}
	return paths
}

// modulesAt lists what Node, Bun or Deno may load for a path.
func modulesAt(path string) []string {
	paths := []string{path, filepath.Join(path, "package.json")}
	stem := path
	if isScript(path) { // TypeScript writes a.js for a.ts
		stem = strings.TrimSuffix(path, filepath.Ext(path))
	}
	for _, ending := range append(javaScriptEndings(), ".node") {
		paths = append(paths, stem+ending, filepath.Join(path, "index"+ending))
	}
	return paths
}

func pythonImports(folder, text string, roots []string) (paths []string) {
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)
	var modules []string
	// A comment may hold a bracket, and what looks like a comment may be in a string.
	for _, match := range pythonImport().FindAllStringSubmatch(text+"\n"+comment().ReplaceAllString(text, ""), -1) {
		from := match[1]
		if from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		modules = append(modules, from)
		for _, name := range pythonName().FindAllString(match[2], -1) {
			modules = append(modules, from+name)
		}
	}
	for _, match := range pythonLoad().FindAllStringSubmatch(text, -1) {
		modules = append(modules, match[1])
	}
	for _, module := range modules {
		paths = append(paths, pythonModule(folder, module, roots)...)
	}
	return paths
}

// pythonModule lists the files of a module, and of the packages that it is in.
func pythonModule(folder, module string, roots []string) (paths []string) {
	names := strings.TrimLeft(module, ".")
	if dots := len(module) - len(names); dots > 0 {
		roots = []string{filepath.Join(folder, strings.Repeat("../", dots-1))}
		paths = append(paths, filepath.Join(roots[0], "__init__.py"))
	}
	for _, path := range roots {
		for name := range strings.FieldsFuncSeq(names, func(c rune) bool { return c == '.' }) {
			path = filepath.Join(path, name)
			paths = append(paths, path+".py", filepath.Join(path, "__init__.py"))
		}
	}
	return paths
}
