// Command ownparts builds a plan in Go, with its own operator, connector and
// estimator. It needs no SQL and no cgo.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
)

// viewsPerPage counts a tenth of the clicks, by page.
func viewsPerPage() (*plan.Query, error) {
	bigint := catalog.BigInt.Type()
	clicks := &catalog.Table{
		Name:      "clicks",
		Rows:      new(1e9),
		Columns:   []catalog.Column{{Name: "visitor", Type: bigint}, {Name: "page", Type: bigint, Distinct: new(1e6)}},
		Connector: mirrored{keys: []string{"visitor", "page"}},
	}
	columns := &plan.Columns{}
	scan, err := plan.NewScan(columns, clicks, "visitor", "page")
	if err != nil {
		return nil, err
	}
	page, views := scan.Col("page"), columns.New("views", bigint)
	count := plan.AggCall{Col: views, Func: "count", Type: bigint}

	root := plan.NewNode(scan)
	root = plan.NewNode(&Sample{Percent: 10}, root)
	root = plan.NewNode(&plan.Aggregate{Keys: []props.ColID{page}, Calls: []plan.AggCall{count}}, root)
	root = plan.NewNode(&plan.Output{Cols: []props.ColID{page, views}, Names: []string{"page", "views"}}, root)
	return &plan.Query{Root: root, Columns: columns}, nil
}

func main() {
	query, err := viewsPerPage()
	if err != nil {
		log.Fatal(err)
	}
	o := weir.New(settings.Default())
	o.Estimator = sampling{o.Estimator}
	result, err := o.Optimize(context.Background(), query)
	if err != nil {
		log.Fatal(err)
	}
	if err := check.Plan(result.Plan); err != nil {
		log.Fatal(err)
	}
	for n := range result.Root.All() {
		fmt.Printf("%s %s: %.2g rows\n", n.Op.Name(), plan.Describe(n.Op, result.Plan.Namer()), n.Logical.Rows)
	}
}
