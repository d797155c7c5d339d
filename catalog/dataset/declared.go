package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// This file loads the columns that have a declared type as plans expect them.

// asRead returns the columns, with varchar for those in which "" is a value and not NULL.
func asRead(columns []catalog.Column) []catalog.Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		if d := c.Declared; d != nil && c.Type.Kind == catalog.Unknown && (slices.Contains(d.Labels, "") || strings.HasSuffix("."+d.Name, ".citext")) {
			columns[i].Type = catalog.Varchar.Type()
		}
	}
	return columns
}

// conform takes the padding off the char(n) columns of a loaded table, and checks its enums
// and the digits of its times.
func (s *source) conform(ctx context.Context, t *catalog.Table) (err error) {
	for _, c := range t.Columns {
		switch {
		case err != nil:
		case c.Type.HasClock():
			err = s.checkDigits(ctx, t, c)
		case c.Declared == nil:
		case c.Type.Kind == catalog.Varchar && c.Declared.Name == "char":
			err = s.unpad(ctx, t, c)
		case c.Type.Kind == catalog.Unknown && len(c.Declared.Labels) > 0:
			err = s.checkLabels(ctx, t, c)
		}
	}
	return err
}

func (s *source) unpad(ctx context.Context, t *catalog.Table, c catalog.Column) error {
	result, err := s.db.ExecContext(ctx, fmt.Sprintf("UPDATE %s SET %s = rtrim(%[2]s, ' ') WHERE ends_with(%[2]s, ' ')", duck.Ident(t.Name), duck.Ident(c.Name)))
	if err != nil {
		return err
	}
	padded, err := result.RowsAffected()
	if padded > 0 {
		s.warnf("column %q is char(n), so the spaces that pad it are dropped: it compares as in PostgreSQL, which keeps them for LIKE, regular expressions, concat and output", c.Name)
	}
	return err
}

func (s *source) checkLabels(ctx context.Context, t *catalog.Table, c catalog.Column) error {
	labels := make([]string, len(c.Declared.Labels))
	for i, label := range c.Declared.Labels {
		labels[i] = duck.Literal(label)
	}
	stray, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT v FROM (SELECT %s::varchar AS v FROM %s) WHERE v NOT IN (%s) ORDER BY v LIMIT 1",
		duck.Ident(c.Name), duck.Ident(t.Name), strings.Join(labels, ", ")))
	if len(stray) > 0 {
		return fmt.Errorf("column %q holds %q, which is not a label of the enum %s", c.Name, stray[0][0], c.Declared.Name)
	}
	return err
}

// checkDigits refuses a time with more digits of a second than its column states.
func (s *source) checkDigits(ctx context.Context, t *catalog.Table, c catalog.Column) error {
	const micro = 6
	digits := micro
	if c.Type.Precision > 0 {
		digits = c.Type.Digits()
	} else if c.Declared != nil {
		if stated, err := catalog.ParseType(c.Declared.Name); err == nil && stated.HasClock() {
			digits = stated.Digits()
		}
	}
	if digits >= micro {
		return nil
	}
	finer, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT %s::varchar FROM %s WHERE microsecond(%[1]s) %% 1%[3]s <> 0 ORDER BY 1 LIMIT 1",
		duck.Ident(c.Name), duck.Ident(t.Name), strings.Repeat("0", micro-digits)))
	if len(finer) > 0 {
		return fmt.Errorf("column %q holds %q, which is not of type %s(%d): declare more digits of a second, or none", c.Name, finer[0][0], c.Type, digits)
	}
	return err
}
