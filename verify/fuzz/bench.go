package fuzz

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz/internal/draw"
)

// attempts is how often a case is drawn in search of one that returns rows.
const attempts = 3

// bench runs cases, one at a time, on a database of its own.
type bench struct {
	db *sql.DB
	// data is the script that was last loaded.
	data string
}

func (b *bench) close() {
	if b.db != nil {
		_ = b.db.Close() // It holds nothing of value.
	}
	*b = bench{}
}

func (b *bench) load(ctx context.Context, data string) (err error) {
	if b.db == nil {
		if b.db, err = duck.Open(ctx, duck.Option{Name: "threads", Value: "1"}); err != nil {
			return err
		}
	}
	if data != b.data && data != "" {
		b.data = data
		_, err = b.db.ExecContext(ctx, data)
	}
	return err
}

// run draws case n and tests it.
func (b *bench) run(ctx context.Context, opts Options, n int) (*outcome, error) {
	for attempt := uint8(0); ; attempt++ {
		c := draw.New(opts.Seed, n, attempt)
		c.Settings = append(slices.DeleteFunc(c.Settings, func(setting string) bool {
			name, _, _ := strings.Cut(setting, "=")
			return slices.Contains(opts.Unset, name)
		}), opts.Set...)
		t := newTest(opts, n, c)
		t.wantRows = attempt+1 < attempts
		if err := b.test(ctx, t); err != nil {
			return nil, err
		}
		if !t.empty || !t.wantRows {
			return &t.outcome, nil
		}
	}
}

// test runs t on its data. It fails only if the case cannot be set up.
func (b *bench) test(ctx context.Context, t *test) error {
	s := settings.Default()
	for _, setting := range t.settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := s.Set(name, value); err != nil {
			return fmt.Errorf("setting %s: %w", setting, err)
		}
	}
	if !t.dry {
		if err := b.load(ctx, t.data); err != nil {
			return err
		}
	}
	t.fault = t.guarded(ctx, b.db, s)
	if t.fault != nil && t.fault.kind == FailsToRun || t.reference != trusted {
		b.close() // An error inside DuckDB may have spoilt the database.
	}
	return ctx.Err()
}
