package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/morphogen-go/morphogen/bench/dbos"
	"github.com/morphogen-go/morphogen/bench/langgraph"
	"github.com/morphogen-go/morphogen/bench/temporal"
)

var peerModules = map[string]string{
	"github.com/cloudwego/eino":                "Eino",
	"github.com/dbos-inc/dbos-transact-golang": "DBOS",
	"go.temporal.io/sdk":                       "Temporal's SDK",
}

// printMachine names the hardware, and the version of each peer that is installed.
func printMachine(ctx context.Context, w io.Writer) {
	fmt.Fprintf(w, "\n%s, %d cores, %s/%s\n", cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH)
	versions := []string{runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if name, isPeer := peerModules[module.Path]; isPeer {
				versions = append(versions, name+" "+module.Version)
			}
		}
	}
	for _, ask := range []func(context.Context) ([]byte, error){langgraph.Version, dbos.PostgresVersion, temporal.ServerVersion} {
		if version, err := ask(ctx); err == nil {
			versions = append(versions, string(version))
		}
	}
	fmt.Fprintln(w, strings.Join(versions, "; "))
}
