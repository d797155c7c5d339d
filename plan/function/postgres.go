package function

import (
	"fmt"

	"github.com/weir/weir/catalog"
)

// postgres adds the functions of PostgreSQL's that DuckDB lacks.
func (x index) postgres() {
	add := func(f *Function) { x[f.Name] = f }
	add(&Function{
		Name: "initcap", Signatures: "(varchar) varchar", Strict: true, Infallible: true,
		DuckDB: Template(`array_to_string(list_transform(regexp_extract_all($1, '[\pL\p{Nd}]+|[^\pL\p{Nd}]'), lambda $w: upper($w[1]) || lower($w[2:])), '')`),
	})
	add(&Function{
		Name: "array_remove", Signatures: "(array(T), T) array(T)", Infallible: true,
		DuckDB: Template("list_filter($1, lambda $e: $e IS DISTINCT FROM $2)"),
	})
	add(&Function{Name: "overlaps", Signatures: "(T, T, T, T) boolean", Infallible: true, DuckDB: Template(overlaps())})
	add(&Function{Name: "width_bucket", Signatures: "(T, T, T, bigint) integer", Strict: true, DuckDB: widthBucket})
	add(&Function{
		Name: "make_interval", Signatures: "(integer, integer, integer, integer, integer, integer, double) interval", Strict: true,
		DuckDB: Template("(to_years($1) + to_months($2) + to_weeks($3) + to_days($4) + to_hours($5) + to_minutes($6) + to_seconds($7))"),
		Spark:  Template("make_interval($1, $2, $3, $4, $5, $6, $7)"),
	})
	add(&Function{Name: "to_char", Signatures: "(any, any) varchar", Strict: true, DuckDB: toChar})
	add(&Function{
		Name: "date_bin", Signatures: "(interval, T, T) T",
		DuckDB: Template("time_bucket(CASE WHEN year($1) <> 0 OR month($1) <> 0 THEN $F('date_bin cannot take months or years') ELSE $1 END, $2, $3)"),
	})

	collect := *x["json_group_array"]
	collect.Name, collect.Resolve = "json_agg", func(args []Arg) (Signature, error) {
		// DuckDB spells these otherwise in JSON.
		if len(args) != 1 || args[0].Type.Holds(catalog.Timestamp, catalog.TimestampTZ, catalog.Interval, catalog.Blob, catalog.Row) {
			return Signature{}, CannotTake("json_agg", args)
		}
		return Signature{Result: catalog.JSON.Type()}, nil
	}
	add(&collect)
}

// overlaps compares two periods. Each starts at its earlier bound, and its end is unknown if either bound is.
func overlaps() string {
	const (
		start1, end1 = "least($1, $2)", "CASE WHEN $1 < $2 THEN $2 WHEN $1 >= $2 THEN $1 END"
		start2, end2 = "least($3, $4)", "CASE WHEN $3 < $4 THEN $4 WHEN $3 >= $4 THEN $3 END"
	)
	return fmt.Sprintf("CASE WHEN %[1]s > %[3]s THEN %[1]s < %[4]s OR %[2]s < %[4]s WHEN %[1]s < %[3]s THEN %[3]s < %[2]s OR %[4]s < %[2]s "+
		"WHEN %[1]s = %[3]s THEN %[2]s = %[4]s OR %[2]s <> %[4]s END", start1, end1, start2, end2)
}

// widthBucket takes doubles, or decimals, whose quotient it makes exact by first taking off the remainder.
func widthBucket(c *Call) (string, error) {
	below := "floor($4 * ($1 - $2) / ($3 - $2))"
	if c.Args[0].Type.Kind == catalog.Decimal {
		below = "round(($4 * ($1 - $2) - $4 * ($1 - $2) % ($3 - $2)) / ($3 - $2))"
	}
	return c.Expand(`CAST(CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL OR $4 IS NULL THEN NULL` +
		` WHEN $4 < 1 OR $2 = $3 OR isnan($1) OR NOT isfinite($3 - $2) THEN $F('width_bucket needs a number, two different finite bounds and a positive count')` +
		` WHEN $1 <> $2 AND ($1 < $2) = ($2 < $3) THEN 0 WHEN $1 = $3 OR ($1 > $3) = ($2 < $3) THEN $4 + 1 ELSE least(` + below + ` + 1, $4) END AS INTEGER)`)
}
