package terminal

import "os"

// A console has no jobs.
func inBackground(*os.File) bool { return false }
