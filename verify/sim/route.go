package sim

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// target returns an expression for the worker to which task t sends one of its rows.
func (p *program) target(r plan.Routing, rows stream, t task) string {
	workers, number := p.plan.Workers, "row_number()"+over(rows.mixed().within(), nil)
	switch r.Kind {
	case plan.Gather:
		return "0"
	case plan.Broadcast:
		return strconv.Itoa(everyWorker)
	case plan.RoundRobin:
		return modulo("("+number+" + "+t.lifespan+")", workers)
	case plan.Computed:
		// The remainder of a negative number is negative, and NULL names worker 0.
		return modulo(fmt.Sprintf("(COALESCE(%s, 0) %% %d + %[2]d)", p.scalar(r.Target), workers), workers)
	case plan.ByRange:
		return t.worker // until all rows have been sampled
	case plan.Hash:
		worker, dealt := modulo(p.bucket(r.Partitioning), workers), modulo("("+number+" + "+t.lifespan+")", workers)
		if r.Hot != nil {
			spread, copied := p.hot(r)
			worker = fmt.Sprintf("CASE WHEN %s = %s THEN %s WHEN %[1]s THEN %[4]s ELSE %d END", spread, copied, worker, dealt, everyWorker)
		}
		if r.Nulls == props.NullsAnywhere && len(r.Keys) > 0 {
			return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", notNull(r.Keys), worker, dealt)
		}
		if r.Nulls != props.NullsEverywhere {
			return worker
		}
		copied := append(columns(r.Keys), "NULLIF("+number+", 1)")
		return fmt.Sprintf("CASE WHEN %s IS NULL THEN %d ELSE %s END", strings.Join(copied, " IS NULL OR "), everyWorker, worker)
	}
	p.fail(fmt.Errorf("an output cannot be of kind %q", r.Kind))
	return ""
}

// hot returns the tests of whether a routing lists a row's key to be spread, and to be copied.
func (p *program) hot(r plan.Routing) (spread, copied string) {
	return p.among(r.Keys[0], r.Hot.Spread, r.Hot.SpreadsNull), p.among(r.Keys[0], r.Hot.Copied, r.Hot.CopiesNull)
}

// among returns an expression that is true if a key has one of the values, or NULL if that is
// asked for, and else false. A value that its type cannot hold matches nothing.
func (p *program) among(key props.ColID, values []string, null bool) string {
	tests := []string{"FALSE"}
	if null {
		tests[0] = column(key) + " IS NULL"
	}
	for _, v := range values {
		value := plan.Call(plan.TryCast, p.plan.Columns.Get(key).Type, plan.Literal(v, catalog.Varchar.Type()))
		tests = append(tests, column(key)+" = "+p.scalar(value))
	}
	return "coalesce(" + strings.Join(tests, " OR ") + ", FALSE)"
}

// bucket returns an expression for a row's bucket, or for its system hash.
func (p *program) bucket(by props.Partitioning) string {
	if by.Func == nil {
		return p.hash("system", by.Keys)
	}
	return modulo(p.hash(family(by.Func), by.Keys), by.Func.Buckets)
}

func family(b *props.Bucketing) string { return "bucket " + b.Name }

// hash hashes columns as values of the types that the plan gives them.
func (p *program) hash(function string, keys []props.ColID) string {
	values := make([]string, len(keys))
	for i, c := range keys {
		values[i] = column(c)
		if t := p.plan.Columns.Get(c).Type; t.Kind != catalog.Unknown {
			values[i] = p.scalar(plan.Call(plan.TryCast, t, untyped(c)))
		}
	}
	return hashOf(function, values...)
}

// hashOf returns an expression for the named hash function of some values.
// Functions of different names are unrelated. Values that group together, such
// as 0.0 and -0.0 or two NULLs, hash alike.
func hashOf(function string, values ...string) string {
	if len(values) == 0 {
		return "0"
	}
	salt := fnv.New32a()
	salt.Write([]byte(function))
	return fmt.Sprintf("hash(xor(hash(%s), %d))", list(values), salt.Sum32())
}

// modulo returns an expression for a remainder, as an integer.
func modulo(expr string, n int) string {
	return fmt.Sprintf("CAST(%s %% %d AS INTEGER)", expr, max(1, n))
}
