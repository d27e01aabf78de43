// Fromfile runs the manifest in a file on a state, and prints the result and
// the time that it took.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/morphogen-go/morphogen/bench/ours"
	"github.com/morphogen-go/morphogen/bench/workload"
)

func main() {
	var argument workload.State
	if len(os.Args) != 3 || json.Unmarshal([]byte(os.Args[2]), &argument) != nil {
		log.Fatal("usage: fromfile MANIFEST STATE")
	}
	timed, err := ours.RunFile(context.Background(), os.Args[1], argument)
	if err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(timed); err != nil {
		log.Fatal(err)
	}
}
