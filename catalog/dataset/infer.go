package dataset

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// spellings are the types that text may be taken for, narrowest first. A number
// with a leading zero is a code, and stays text, as do telephone numbers, and
// slots such as 2024-01-01 10:00-11:00, whose end would pass for an offset.
var spellings = [...]struct {
	kind    catalog.TypeKind
	pattern string
}{
	{catalog.Boolean, `(?i)true|false`},
	{catalog.Varchar, `\+\d{7,15}`},
	{catalog.BigInt, `[-+]?(0|[1-9]\d*)`},
	{catalog.HugeInt, `[-+]?(0|[1-9]\d*)`},
	{catalog.Double, `(?i)[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|-?inf(inity)?`},
	{catalog.Date, `\d{4}[-/]\d\d?[-/]\d\d?`},
	{catalog.Timestamp, `\d{4}[-/]\d\d?[-/]\d\d?([ T][\d:.]+)?`},
	{catalog.TimestampTZ, `\d{4}-\d\d-\d\d([ T][\d:.]+ ?(Z|UTC|\+[\d:]+)|(T[\d:.]+| \d\d?:\d\d:[\d.]+) ?-(0\d|1[0-2])(:?\d\d)?)`},
	{catalog.Time, `\d\d:\d\d:\d\d(\.\d+)?`},
}

// infer returns the type of a column: for text, the narrowest that fits every
// value.
func (s *source) infer(ctx context.Context, c sourceColumn) (catalog.Type, error) {
	if c.key {
		return s.keyType(ctx, c)
	} else if !s.text {
		return c.typ, nil
	}
	found := s.surveys[c.sql]
	if c.commas && (found.kind == catalog.Double || found.kind == catalog.Varchar && found.lookalike) {
		s.warnf("column %q is taken as text, because %s", c.name, c.doubt)
		return catalog.Varchar.Type(), nil
	}
	switch {
	case found.kind == catalog.Double && found.long:
		return s.fractionType(ctx, c)
	case found.kind == catalog.Unknown: // It has no values.
		return catalog.Varchar.Type(), nil
	case found.kind == catalog.Varchar && found.lookalike:
		return catalog.Varchar.Type(), s.warnOfLookalikes(ctx, c)
	default:
		return found.kind.Type(), nil
	}
}

// columnSurvey is what the distinct values of a text column look like.
type columnSurvey struct {
	kind catalog.TypeKind
	// long is set if some may have more digits than a double, and lookalike if
	// most look like numbers, dates or times.
	long, lookalike bool
	// hasHeading is set if one of them is the column's name.
	hasHeading bool
}

// survey looks at all the columns in one query.
func (s *source) survey(ctx context.Context) error {
	cell := sourceColumn{sql: "cell", typ: catalog.Varchar.Type()}
	value := s.value(cell, catalog.Double.Type())
	var cases strings.Builder
	for _, sp := range spellings {
		fmt.Fprintf(&cases, " WHEN bool_and(CASE WHEN regexp_full_match(v, %s) THEN %s IS NOT NULL ELSE false END) THEN %d",
			duck.Literal(sp.pattern), s.convert(cell, sp.kind.Type()), sp.kind)
	}
	var likes, columns, names []string
	for _, like := range lookalikes {
		likes = append(likes, fmt.Sprintf("avg(regexp_full_match(v, %s)::integer) >= 0.5", duck.Literal(like.pattern)))
	}
	for _, c := range s.columns {
		columns, names = append(columns, c.marks.plain(c.sql)), append(names, duck.Literal(c.name))
	}
	rows, err := s.db.QueryContext(ctx, fmt.Sprintf(`SELECT place, CASE%s ELSE %d END, max(length(v)) > 15, %s, bool_or(v = [%s][place + 1])
		FROM (SELECT *, %s AS v FROM (SELECT DISTINCT * FROM (SELECT unnest(range(%d)) AS place, unnest([%s]) AS cell FROM %s)))
		WHERE v IS NOT NULL GROUP BY place`,
		&cases, catalog.Varchar, strings.Join(likes, " OR "), strings.Join(names, ", "), value, len(columns), strings.Join(columns, ", "), s.relation))
	if err != nil {
		return err
	}
	defer rows.Close()
	s.surveys = map[string]columnSurvey{}
	for rows.Next() {
		var place int
		var found columnSurvey
		if err := rows.Scan(&place, &found.kind, &found.long, &found.lookalike, &found.hasHeading); err != nil {
			return err
		}
		s.surveys[s.columns[place].sql] = found
	}
	s.doubtHeader()
	return rows.Err()
}

// doubtHeader warns of a table of nothing but text in which a column's name is also one of its values.
func (s *source) doubtHeader() {
	typed := func(c sourceColumn) bool {
		kind := s.surveys[c.sql].kind
		return !c.key && kind != catalog.Varchar && kind != catalog.Unknown
	}
	at := slices.IndexFunc(s.columns, func(c sourceColumn) bool { return !c.key && s.surveys[c.sql].hasHeading })
	if at >= 0 && !slices.ContainsFunc(s.columns, typed) {
		s.warnf("the first line is taken as the header, though it may be a row: %q is also a value of its column", s.columns[at].name)
	}
}

// fractionType returns double for a column of numbers, or a type that keeps them
// whole if a double would lose some of their digits.
func (s *source) fractionType(ctx context.Context, c sourceColumn) (catalog.Type, error) {
	double := catalog.Double.Type()
	numbers := fmt.Sprintf("(SELECT %s AS v FROM %s)", c.marks.plain(s.value(c, double)), s.relation)
	var whole, scale int
	var plain, lossy bool
	err := s.db.QueryRowContext(ctx, `SELECT max(length(regexp_extract(v, '\d*', 0))), max(length(split_part(v, '.', 2))),
		bool_and(regexp_full_match(v, '[-+\d.]+')),
		bool_or(length(digits) > 15 AND digits NOT IN (`+significant("v::double::varchar")+`, `+significant("printf('%.*e', length(digits) - 1, v::double)")+`))
		FROM (SELECT ltrim(v, '+-') AS v, `+significant("v")+` AS digits FROM `+numbers+`)`).Scan(&whole, &scale, &plain, &lossy)
	switch {
	case err != nil || !lossy:
	case plain && whole+scale <= catalog.MaxPrecision:
		return catalog.DecimalType(catalog.MaxPrecision, scale), nil
	case plain && scale == 0:
		s.warnf("column %q is taken as text, because it has whole numbers of more than %d digits", c.name, catalog.MaxPrecision)
		return catalog.Varchar.Type(), nil
	default:
		s.warnf("column %q is taken as double, which rounds some of its values", c.name)
	}
	return double, err
}

// significant returns SQL for the significant digits of a number's text.
func significant(text string) string {
	return fmt.Sprintf(`trim(regexp_replace(%s, '[eE].*|\D', '', 'g'), '0')`, text)
}

// looseClock is a time of day, and looseZoned one with a zone, but not a slot such as 10:00-11:00.
const (
	looseClock = `\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?`
	looseZoned = `(` + looseClock + `|\d\d?:\d\d:[\d.,]+ ?(UTC|GMT)?-(0?\d|1[0-2])(:?\d\d)?)( ?(Z|[A-Z]{3,4}|[A-Z]\w+/[\w/]+|\+\d[\d:]*)){0,2}`
)

// lookalikes are numbers, dates and times as people and spreadsheets write them.
var lookalikes = [...]struct {
	kind          catalog.TypeKind
	pattern, hint string
}{
	{
		catalog.Double,
		`[-+−(]?\p{Sc}? ?-?(\p{Nd}{1,3}([,.'\p{Zs}]\p{Nd}{3})+|\p{Nd}+)([.,．]\p{Nd}+)? ?[-)%\p{Sc}]?`,
		"a plain number, such as -1234.5",
	},
	{
		catalog.TimestampTZ,
		`(\pL{3,9},? )?((\d\d?[-./ ](\d\d?|\pL{3,9})[-./ ]|\pL{3,9}\.? \d\d?, )(\d\d)?\d\d|\d{4}[-/]\d\d?[-/]\d\d?)(,?[ T]([\d:.]+( ?[AP]M)?|` + looseZoned + `))?`,
		"a date written as YYYY-MM-DD, with any time as HH:MM:SS or HH:MM:SS+HH:MM",
	},
	{catalog.Time, looseClock, "a time written as HH:MM:SS"},
}

// belowMicroseconds finds seconds such as the 59.9999999 that SQL Server writes.
var belowMicroseconds = regexp.MustCompile(`:\d\d\.\d{6}0*[1-9]`)

// warnOfLookalikes warns of a text column that mostly looks like numbers, dates or
// times, since as text its values compare and sort in another order.
func (s *source) warnOfLookalikes(ctx context.Context, c sourceColumn) error {
	for _, like := range lookalikes {
		t := like.kind.Type()
		culprit, err := queryStrings(ctx, s.db, fmt.Sprintf(
			"SELECT coalesce(min(v) FILTER (unfit), '') FROM (SELECT %s AS v, %s IS NULL AS unfit FROM (SELECT DISTINCT %s FROM %s)) "+
				"WHERE v IS NOT NULL HAVING avg(regexp_full_match(v, %s)::integer) >= 0.5",
			s.value(c, t), s.convert(c, t), c.sql, s.relation, duck.Literal(like.pattern)))
		switch {
		case err != nil:
			return err
		case len(culprit) == 0:
		case !t.Numeric() && belowMicroseconds.MatchString(culprit[0][0]):
			s.warnf("column %q is taken as text, because %q has a seventh digit after the point, and a time holds six: export it to the microsecond", c.name, culprit[0][0])
			return nil
		case culprit[0][0] != "":
			s.warnf("column %q is taken as text, because %q is not %s", c.name, culprit[0][0], like.hint)
			return nil
		case !t.Numeric(): // Numbers that stay text are codes.
			s.warnf("column %q is taken as text, though it looks like %s: if it is, give it that type in a catalog", c.name, t)
			return nil
		}
	}
	return nil
}
