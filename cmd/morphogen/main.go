// Morphogen runs agent workflows that are typed graphs, and verifies the
// receipts that the runs leave. Run "morphogen help" for its commands.
package main

import (
	"os"

	"github.com/morphogen-go/morphogen/internal/cli"
)

func main() { os.Exit(cli.Main()) }
