// Stopwatch runs the command in its arguments. It prints a line with the
// nanoseconds that the command took and its peak resident bytes, and then the
// command's output.
//
// It is a program of its own because Linux starts a child's peak at the size of
// its parent, and the benchmark is larger than most of what it measures.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: stopwatch COMMAND [ARGUMENT]...")
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...) //nolint:noctx // it lasts as long as this process
	cmd.Stderr = os.Stderr
	start := time.Now()
	output, err := cmd.Output()
	elapsed := time.Since(start)
	if err != nil {
		log.Fatal(err)
	}
	usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if !ok {
		log.Fatal("this system does not report a process's memory")
	}
	peak := usage.Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Printf("%d %d\n%s", elapsed.Nanoseconds(), peak, output)
}
