package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// putOffCollection lets the heap reach 32 MiB before its first collection. Most
// commands end sooner, and collecting took a fifth of their time.
func putOffCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // which also scales the least heap, of 4 MiB
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
