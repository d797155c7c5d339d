package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify/check"
	"github.com/weir/weir/verify/sim"
)

// The errors of [Oracle.Judge] wrap one of these.
var (
	// ErrUnsound is for a plan that the checker refuses.
	ErrUnsound = errors.New("the checker refuses the plan")
	// ErrRun is for a plan that fails on the workers.
	ErrRun = errors.New("the plan fails to run")
	// ErrWrong is for a plan whose rows are no answer to the query.
	ErrWrong = errors.New("wrong answer")
	// ErrUndecided is for a plan whose rows differ from the reference's, where
	// the query may have several answers that cannot be listed.
	ErrUndecided = errors.New("undecided")
)

// Oracle judges plans for one query on one set of data. It is not safe for
// concurrent use.
type Oracle struct {
	// Reference is the answer on one node, or the rows that a statement writes.
	Reference *sim.Answer
	// Refusal, if set, is why DuckDB cannot answer the query's SQL. The
	// reference then comes from the bound query, and so trusts the frontend.
	Refusal error
	// Determinate promises that the query has one answer, but for ties in its
	// outermost ORDER BY. Otherwise the oracle assumes so only if it can tell.
	Determinate bool
	// Run says how plans are run.
	Run sim.Options

	db    *sql.DB
	sql   string
	query *plan.Query
	// fromPlan is set if sql was written from the bound query.
	fromPlan bool
	lineage  lineage
	ties     *ties
	rounding rounding
	// source, for a statement that writes, judges the rows written.
	source *Oracle
	// runs has the outcome of each plan that has run.
	runs map[[sha256.Size]byte]error
}

// NewOracle finds the one-node answer to a query, given both as SQL and bound.
// The SQL may be empty. The database holds whole tables, as package sim asks.
func NewOracle(ctx context.Context, db *sql.DB, text string, q *plan.Query) (*Oracle, error) {
	if q != nil && q.Unrunnable != "" {
		return nil, errors.New(q.Unrunnable)
	}
	o := &Oracle{db: db, sql: text, query: q, runs: map[[sha256.Size]byte]error{}}
	var err error
	if source := q.Written(); source != nil {
		if o.source, err = NewOracle(ctx, db, "", source); err != nil {
			return nil, err
		}
		o.Reference = o.source.Reference
		return o, nil
	}
	o.lineage = lineageOf(q)
	if text != "" {
		o.Reference, o.Refusal = sim.Query(ctx, db, text)
	}
	if doubt := doubtOf(text, q); o.Reference != nil && doubt != nil {
		if bound, err := sim.Evaluate(ctx, db, q); err != nil || sim.Compare(o.lineage.pin(bound), o.want()) != nil ||
			errors.Is(doubt, errDeclared) && sortedOtherwise(q, bound, o.Reference) {
			o.Refusal = doubt
		}
	}
	if o.Reference == nil || o.Refusal != nil {
		o.fromPlan = true
		if o.sql, err = sqlgen.DuckDB.Query(q); err == nil {
			o.Reference, err = sim.Query(ctx, db, o.sql)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the query fails on one node: %w", cmp.Or(o.Refusal, err))
	}
	return o, nil
}

var (
	errEmptySet = errors.New("DuckDB loses the row of an empty grouping set in a correlated subquery")
	errHidden   = errors.New("DuckDB calls its own function in the place of one that the catalog declares")
	errDeclared = errors.New("DuckDB takes a column of an enum or of char(n) for plain text")
	errRowCount = errors.New("after an outer join, DuckDB's count(t.*) skips a subquery's rows that have only NULLs")
)

// doubtOf returns why DuckDB's answer to the SQL of q, which may be nil, can be another query's.
func doubtOf(text string, q *plan.Query) error {
	switch {
	case q == nil:
	case comparesDeclared(text, q.Root):
		return errDeclared
	case losesEmptySet(q.Root, props.ColSet{}):
		return errEmptySet
	case callsDefined(q.Root):
		return errHidden
	case countsPaddedRows(text, q.Root):
		return errRowCount
	}
	return nil
}

// Rejected reports whether DuckDB fails on the query's SQL. A [Oracle.Refusal]
// may also be for an answer of DuckDB's that is known to be wrong.
func (o *Oracle) Rejected() bool {
	return o.Refusal != nil && !slices.Contains([]error{errEmptySet, errHidden, errDeclared, errRowCount}, o.Refusal)
}

// Runs returns how many different plans the oracle has run.
func (o *Oracle) Runs() int { return len(o.runs) }

// Judge checks a plan, runs it, and compares its rows with the reference's. It
// returns nil if the plan is right. A plan that differs from an earlier one in
// nothing but its estimates is not run again.
func (o *Oracle) Judge(ctx context.Context, p *fragmenter.Plan) error {
	if err := checked(p); err != nil {
		return err
	}
	id, err := identify(p)
	if err != nil {
		return err
	}
	if outcome, ran := o.runs[id]; ran {
		return outcome
	}
	result, err := sim.Run(ctx, o.db, p, o.Run)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrRun, err)
	} else {
		err = o.Admit(ctx, result.Answer)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	o.runs[id] = err
	return err
}

func checked(p *fragmenter.Plan) error {
	if err := check.Plan(p); err != nil {
		return fmt.Errorf("%w: %w", ErrUnsound, err)
	}
	return nil
}

// identify digests all that decides how a plan runs.
func identify(p *fragmenter.Plan) (id [sha256.Size]byte, err error) {
	steps := []any{p.Workers, p.Streams, p.Columns}
	for _, f := range p.Fragments {
		steps = append(steps, f.Section, f.Partitioning, f.Output, f.Execution.Strategy, f.Execution.Lifespans)
		for n := range f.Root.All() {
			steps = append(steps, fmt.Sprintf("%T %d", n.Op, len(n.Inputs)), plan.Describe(n.Op, nil), n.Op)
		}
	}
	data, err := json.Marshal(steps)
	return sha256.Sum256(data), err
}

// Admit returns nil if got, from any engine, is an answer to the query.
func (o *Oracle) Admit(ctx context.Context, got *sim.Answer) error {
	if o.source != nil {
		return o.admitWritten(ctx, got)
	}
	got = o.lineage.pin(got)
	err := o.differences(ctx, got)
	switch {
	case err == nil || errors.Is(err, ErrUndecided):
		return err
	case len(got.Columns) != len(o.Reference.Columns), len(got.Rows) != len(o.Reference.Rows) && o.counted(ctx):
		return fmt.Errorf("%w: %w", ErrWrong, err)
	case o.query != nil:
		if err = o.admitRounding(ctx, got, err); err == nil || errors.Is(err, ErrUndecided) {
			return err
		}
		if err = o.admitSpelling(ctx, got, err); err == nil || errors.Is(err, ErrUndecided) {
			return err
		}
		if o.differsInPrintedDigits(ctx, got) {
			return fmt.Errorf("%w: a text has the last digits of a floating-point result: %w", ErrUndecided, err)
		}
	}
	if !o.Determinate && (o.query != nil && leavesChoice(o.query.Root) || o.changes(ctx)) {
		return fmt.Errorf("%w: the query may have several answers: %w", ErrUndecided, err)
	}
	return fmt.Errorf("%w: %w", ErrWrong, err)
}

// want returns the reference as it is compared.
func (o *Oracle) want() *sim.Answer { return o.lineage.pin(o.Reference) }

// counted reports whether every answer has as many rows as the reference. DuckDB is
// asked again, since a function that the registry lacks may be volatile.
func (o *Oracle) counted(ctx context.Context) bool {
	if !o.lineage.counted {
		return false
	}
	again, err := sim.Query(ctx, o.db, o.sql)
	return err == nil && len(again.Rows) == len(o.Reference.Rows)
}

// changes reports whether DuckDB now gives other rows, as to a query of the clock.
func (o *Oracle) changes(ctx context.Context) bool {
	again, err := sim.Query(ctx, o.db, o.sql)
	return err == nil && o.differences(ctx, o.lineage.pin(again)) != nil
}

func (o *Oracle) differences(ctx context.Context, got *sim.Answer) error {
	want := o.want()
	asSets := sim.Compare(&sim.Answer{Columns: got.Columns, Rows: got.Rows}, want)
	if len(got.Rows) != len(want.Rows) || len(got.Columns) != len(want.Columns) {
		return asSets
	}
	if asSets == nil && slices.EqualFunc(got.Rows, want.Rows, sameRow) {
		return nil
	}
	if asSets != nil && o.query != nil && !limited(o.query.Root) {
		return asSets
	}
	t, err := o.findTies(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("%w: the rows or their order differ, and the ties are unknown: %w", ErrUndecided, err)
	case t == nil:
		return asSets
	case t.cutApart && asSets != nil:
		return fmt.Errorf("%w: the result is in another order than its LIMIT: %w", ErrUndecided, asSets)
	}
	return t.admit(got.Rows)
}

// findTies returns what the query's ORDER BY, LIMIT and OFFSET leave open, or nil if it has
// none. Where those cannot be read from the SQL, they are the bound query's.
func (o *Oracle) findTies(ctx context.Context) (*ties, error) {
	if o.ties != nil {
		return o.ties, nil
	}
	follow := func(r *ranking, err error) error {
		if r != nil && err == nil {
			o.ties, err = o.readTies(ctx, r)
		}
		return err
	}
	err := errors.ErrUnsupported
	if !o.fromPlan {
		err = follow(rank(o.sql, o.Reference))
	}
	if err != nil && o.query != nil {
		err = follow(rankPlan(o.query, o.Reference))
	}
	return o.ties, err
}

// inOrder reports whether rows that match want's, in some order, do so within each run of ties.
func (o *Oracle) inOrder(ctx context.Context, got, want *sim.Answer, match func(got, want []sim.Row) bool) bool {
	t, err := o.findTies(ctx)
	if t == nil {
		return err == nil
	}
	at := 0
	for _, r := range t.runs {
		if !match(got.Rows[at:at+r.takes], want.Rows[at:at+r.takes]) {
			return false
		}
		at += r.takes
	}
	return true
}
