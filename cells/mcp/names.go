package mcp

import (
	"regexp"
	"strconv"

	"github.com/morphogen-go/morphogen/organism"
)

var notInNames = regexp.MustCompile(`[^\w-]`)

// freeName returns the port name nearest to name that is not taken.
func freeName(name string, taken func(string) bool) string {
	if !organism.IsPortName(name) {
		const longest = 56 // leaves room for a prefix and a number
		name = notInNames.ReplaceAllString(name, "_")
		if name = name[:min(len(name), longest)]; !organism.IsPortName(name) {
			name = "_" + name
		}
	}
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}
