// Command walk optimizes a query and walks its fragments.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/settings"
)

func main() {
	tpch, err := builtin.Catalog("tpch")
	if err != nil {
		log.Fatal(err)
	}
	query, err := frontend.Parse("SELECT o_custkey, sum(o_totalprice) FROM orders GROUP BY o_custkey", tpch)
	if err != nil {
		log.Fatal(err)
	}
	result, err := weir.New(settings.Default()).Optimize(context.Background(), query)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Plan.Fragments {
		fmt.Printf("fragment %d runs on %s and sends by %s\n", f.ID, f.Partitioning, f.Output.Describe(result.Plan.Namer()))
		for n := range f.Root.All() {
			fmt.Println("-", n.Op.Name())
		}
	}
}
