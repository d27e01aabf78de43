// Package heap lets the heap of a program that imports it reach 32 MiB before its
// first collection. Most commands end sooner, and collecting took a fifth of their time.
//
// The libraries allocate enough as they start to set off a collection before
// main. A package with so few imports starts ahead of most of them.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // which also scales the least heap, of 4 MiB
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
