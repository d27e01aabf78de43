package morph

import _ "embed" // for Guide

// Guide tells an agent how to write a morph, in Markdown.
//
//go:embed guide.md
var Guide string
