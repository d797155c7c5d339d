package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/bind"
	"github.com/weir/weir/frontend/internal/syntax"
)

// This file keeps what a catalog's type does not say of the type that a column was declared with.

// asStored are types that mean what a file holds: DuckDB's, which Parquet has too, and name, which is text.
var asStored = strings.Fields("utinyint usmallint uinteger uint ubigint uhugeint timestamp_s timestamp_ms timestamp_ns struct map name")

// microsecondDigits are the digits of a second that any time can hold.
const microsecondDigits = 6

// declare records a type, which is nil for a domain over a plain one. Its bare name
// means it too, unless that is taken.
func (r *reader) declare(names []*pg.Node, t *catalog.DeclaredType) {
	if _, taken := r.declared[last(names)]; !taken {
		r.declared[last(names)] = t
	}
	r.declared[bind.TypeName(names)] = t
}

// declaredType returns nil for a type that the catalog's describes in full.
func (r *reader) declaredType(t *pg.TypeName) *catalog.DeclaredType {
	if t == nil {
		return nil
	}
	name, bare := bind.TypeName(t.Names), last(t.Names)
	own, created := r.declared[name]
	switch typ, _ := r.typeOf(t); {
	case len(t.ArrayBounds) > 0 && typ.Kind == catalog.Unknown && !slices.Contains(asStored, name):
		return &catalog.DeclaredType{Name: name + strings.Repeat("[]", len(t.ArrayBounds))}
	case len(t.ArrayBounds) > 0:
		return nil
	case created:
		return own
	case bare == "bpchar":
		return &catalog.DeclaredType{Name: "char"}
	case typ.HasClock() && len(t.Typmods) > 0 && t.Typmods[0].GetAConst().GetIval().GetIval() < microsecondDigits:
		return &catalog.DeclaredType{Name: fmt.Sprintf("%s(%d)", typ, t.Typmods[0].GetAConst().GetIval().GetIval())}
	case typ.Kind != catalog.Unknown || slices.Contains(asStored, name):
		return nil
	case name == "enum": // DuckDB lists the labels in place.
		enum := &catalog.DeclaredType{Name: name}
		for _, label := range t.Typmods {
			enum.Labels = append(enum.Labels, label.GetAConst().GetSval().GetSval())
		}
		return enum
	}
	return &catalog.DeclaredType{Name: name}
}

// alterEnum applies ADD VALUE or RENAME VALUE, also to the columns declared so far.
func (r *reader) alterEnum(s *pg.AlterEnumStmt) *syntax.Error {
	enum := r.declared[bind.TypeName(s.TypeName)]
	if enum == nil || s.SkipIfNewValExists && slices.Contains(enum.Labels, s.NewVal) {
		return nil
	}
	named := s.OldVal + s.NewValNeighbor
	switch at := slices.Index(enum.Labels, named); {
	case slices.Contains(enum.Labels, s.NewVal):
		return syntax.Errorf(0, "enum %q already has the label %q", enum.Name, s.NewVal)
	case named == "" && s.NewValIsAfter:
		enum.Labels = append(enum.Labels, s.NewVal)
	case at < 0:
		return syntax.Errorf(0, "enum %q has no label %q", enum.Name, named)
	case s.NewValIsAfter:
		enum.Labels = slices.Insert(enum.Labels, at+1, s.NewVal)
	case s.NewValNeighbor != "":
		enum.Labels = slices.Insert(enum.Labels, at, s.NewVal)
	default:
		enum.Labels[at] = s.NewVal
	}
	return nil
}
