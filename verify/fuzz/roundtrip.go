package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/check"
)

// roundTrip saves a plan and loads it. The copy must pass the checker, and be
// saved as the same bytes.
func roundTrip(p *fragmenter.Plan) error {
	saved, err := json.Marshal(p)
	if err != nil {
		return err
	}
	loaded, err := fragmenter.Read(saved, foreignOperators(p)...)
	if err != nil {
		return err
	}
	if err := check.Plan(loaded); err != nil {
		return fmt.Errorf("once loaded: %w", err)
	}
	again, err := json.Marshal(loaded)
	if err == nil && !bytes.Equal(saved, again) {
		return errors.New("saving the loaded plan gives other bytes")
	}
	return err
}

// foreignOperators returns the operators of p that Weir does not define.
func foreignOperators(p *fragmenter.Plan) []plan.Operator {
	var operators []plan.Operator
	for _, f := range p.Fragments {
		if f.Output.Via != nil {
			operators = append(operators, f.Output.Via)
		}
		for n := range f.Root.All() {
			operators = append(operators, n.Op)
		}
	}
	own := []string{reflect.TypeFor[plan.Scan]().PkgPath(), reflect.TypeFor[fragmenter.Plan]().PkgPath()}
	return slices.DeleteFunc(operators, func(op plan.Operator) bool {
		return slices.Contains(own, reflect.Indirect(reflect.ValueOf(op)).Type().PkgPath())
	})
}
