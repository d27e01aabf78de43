// Morphogen-temporal is morphogen with Temporal's SDK linked in, which would slow
// the start of every other command. morphogen calls it when given --temporal.
package main

import (
	"os"

	"github.com/morphogen-go/morphogen/internal/cli"
	"github.com/morphogen-go/morphogen/internal/temporal"
)

func main() { os.Exit(cli.MainWith(temporal.Dial)) }
