// Triage triages one state with Eino, and prints the result.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/morphogen-go/morphogen/bench/eino"
	"github.com/morphogen-go/morphogen/bench/workload"
)

func main() {
	var argument workload.State
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &argument) != nil {
		log.Fatal("usage: triage STATE")
	}
	result, err := eino.TriageOnce(context.Background(), argument)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
}
