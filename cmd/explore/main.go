// Command explore plans, compares, runs and explains distributed queries.
//
// Run "explore help" for its commands.
package main

import (
	"os"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
)

func main() { os.Exit(cli.Main(weir.New)) }
