// Command explore plans, compares, runs and explains distributed queries.
//
// Run "explore help" for its commands.
package main

import (
	"os"
	"runtime"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
)

// ballast is counted as live heap, and never touched. With a catalog alone on the
// heap, Go would collect garbage during nearly every query.
const ballast = 32 << 20

func main() {
	held := make([]byte, ballast)
	status := cli.Main(weir.New)
	runtime.KeepAlive(held)
	os.Exit(status)
}
