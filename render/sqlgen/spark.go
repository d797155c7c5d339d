package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

type spark struct{}

// unsafeInScript holds what spark-sql acts on before it parses a statement, even
// between backticks: it splits at semicolons, tracks quotes and comments, and
// expands ${variables}.
const unsafeInScript = `;'"$\`

func (d spark) quote(qualifier, name string) string {
	quoted := qualifier + "`" + strings.ReplaceAll(name, "`", "``") + "`"
	if strings.ContainsAny(name, unsafeInScript+"`") || strings.ContainsFunc(name, unicode.IsControl) ||
		strings.Contains(name, "--") || strings.Contains(name, "/*") {
		return "IDENTIFIER(" + d.text(quoted) + ")"
	}
	return quoted
}

func (spark) text(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(unsafeInScript, r) || unicode.IsControl(r) {
			fmt.Fprintf(&b, `\u%04X`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}

func (d spark) typeName(w *writer, t catalog.Type) string {
	switch t.Kind {
	case catalog.HugeInt:
		return "DECIMAL(38,0)"
	case catalog.Array, catalog.Map, catalog.Row:
		return d.nestedType(w, t)
	case catalog.Varchar, catalog.UUID, catalog.JSON:
		return "STRING"
	case catalog.Blob:
		return "BINARY"
	case catalog.Timestamp:
		return "TIMESTAMP_NTZ"
	case catalog.TimestampTZ:
		return "TIMESTAMP_LTZ"
	case catalog.Time, catalog.Interval:
		return w.failf("Spark has no type for a value of type %s", t)
	default:
		return strings.ToUpper(t.String())
	}
}

func (d spark) literal(w *writer, s *plan.Scalar) string {
	whole := s.Value != "" && strings.Trim(s.Value, "0123456789") == ""
	switch kind := s.Type.Kind; {
	case kind == catalog.Varchar:
		return d.text(s.Value)
	case kind == catalog.Interval:
		return d.interval(w, s.Value)
	case kind == catalog.Integer && whole:
		return s.Value
	case kind == catalog.BigInt && whole:
		return s.Value + "L"
	case kind == catalog.Blob && strings.Contains(s.Value, `\`):
		return w.failf("Spark cannot read the escapes in the blob %s", s)
	case s.Type.HasDate() && foreignDate.MatchString(s.Value):
		return w.failf("Spark cannot read the %s %s", s.Type, d.text(s.Value))
	case kind == catalog.UUID:
		return d.uuid(d.text(s.Value), false)
	}
	return w.cast(d.text(s.Value), s.Type)
}

// interval writes a literal. Spark's own are either months or a fixed length.
func (d spark) interval(w *writer, text string) string {
	totals, _ := interval.Totals(text)
	switch len(totals) {
	case 0:
		return w.failf("the interval %s has no translation for Spark", d.text(text))
	case 1:
		return "INTERVAL " + d.text(totals[0].Count+" "+string(totals[0].Unit))
	}
	counts := map[interval.Unit]string{totals[0].Unit: totals[0].Count, totals[1].Unit: totals[1].Count}
	units := []interval.Unit{interval.Year, interval.Month, interval.Week, interval.Day, interval.Hour, interval.Minute, interval.Second}
	return "make_interval(" + sql.List(sql.Each(units, func(u interval.Unit) string { return cmp.Or(counts[u], "0") })) + ")"
}

func (d spark) call(w *writer, s *plan.Scalar, args []string) string {
	if slices.ContainsFunc(s.Args, sql.HasMonths) && slices.ContainsFunc(s.Args, fixedLength) {
		return w.failf("Spark cannot mix an interval of months with one of days or less in %q", s.Func)
	}
	switch s.Func {
	case plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod:
		return d.arithmetic(w, s, args)
	case plan.Cast, plan.TryCast:
		return d.conversion(w, s, args[0])
	case plan.Like:
		return "(" + args[0] + " LIKE " + d.pattern(s.Args[1], args[1]) + ")"
	case "ilike":
		lower := sparkFunction("lower", 1)
		return fmt.Sprintf("("+lower+" LIKE "+lower+")", args[0], d.pattern(s.Args[1], args[1]))
	case plan.Lt, plan.Le, plan.Gt, plan.Ge:
		d.ordered(w, s.Args[0].Type)
	case plan.Concat:
		if s.Type.Kind == catalog.Varchar {
			return "(" + strings.Join(d.asText(w, s, args), " || ") + ")"
		}
	}
	if modelled(s.Func) {
		return ""
	}
	return w.cast(d.function(w, s, args), s.Type)
}

// fixedLength reports whether an expression shows that its value is an interval without months.
func fixedLength(s *plan.Scalar) bool {
	if _, ok := sql.IntervalText(s); ok {
		return !sql.HasMonths(s)
	}
	return s.Type.Kind == catalog.Interval &&
		slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Type.HasDate() || fixedLength(arg) })
}

// ordered notes an order that Spark has otherwise.
func (spark) ordered(w *writer, t catalog.Type) {
	if note, needed := sql.SparkOrderNote(t); needed {
		w.doubt(note)
	}
}

func (d spark) arithmetic(w *writer, s *plan.Scalar, args []string) string {
	a, b := s.Args[0].Type.Kind, s.Args[1].Type.Kind
	switch {
	case a == catalog.Date && b == catalog.Date:
		return w.cast("datediff("+sql.List(args)+")", s.Type)
	case s.Type.Kind == catalog.Timestamp && a == catalog.Date:
		args[0] = w.cast(args[0], s.Type)
	case s.Type.Kind == catalog.Timestamp && b == catalog.Date:
		args[1] = w.cast(args[1], s.Type)
	case s.Type.Kind == catalog.Interval && (s.Func == plan.Div || s.Func == plan.Mul && !s.Args[0].Type.Integral() && !s.Args[1].Type.Integral()):
		if sql.HasMonths(s) {
			return w.failf("a fraction of an interval with months has no translation for Spark")
		}
		if slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col != 0 && arg.Type == s.Type }) {
			w.doubt("Spark rounds a fraction of an interval of months to whole months")
		}
	case s.Type.Floating():
		return d.floating(w, s, args)
	case s.Type.Kind == catalog.Decimal || s.Type.Kind == catalog.HugeInt:
		// Spark has other rules for the precision of a result.
		return w.cast(w.standardCall(s, args), s.Type)
	}
	return w.standardCall(s, args)
}

// floating computes in the result's type, where Spark would divide decimals as
// decimals. Division by zero gives an infinity or NaN, where Spark would fail.
func (spark) floating(w *writer, s *plan.Scalar, args []string) string {
	for i, arg := range s.Args {
		if arg.Type != s.Type {
			args[i] = w.cast(args[i], s.Type)
		}
	}
	result := w.standardCall(s, args)
	divisor, known := s.Args[1].Type.Ordinal(s.Args[1].Value)
	if byZero := map[plan.Func]string{plan.Div: "pow(%[1]s, -1)", plan.Mod: "DOUBLE('NaN')"}[s.Func]; byZero != "" && (!known || divisor == 0) {
		result = fmt.Sprintf("IF(%s = 0, %s * "+byZero+", %[3]s)", args[1], args[0], result)
	}
	if s.Type.Kind == catalog.Real {
		return w.cast(result, s.Type)
	}
	return result
}

// pattern doubles each backslash, which Spark takes for an escape.
func (d spark) pattern(s *plan.Scalar, written string) string {
	if s.IsLiteral() && !s.Null {
		return d.text(strings.ReplaceAll(s.Value, `\`, `\\`))
	}
	return "replace(" + sql.List([]string{written, d.text(`\`), d.text(`\\`)}) + ")"
}

func (spark) joinWords(kind plan.JoinKind) string {
	if kind == plan.Semi || kind == plan.Anti {
		kind = "left " + kind
	}
	return strings.ToUpper(string(kind)) + " JOIN"
}
