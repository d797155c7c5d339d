package frontend_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/verify/sim"
)

// typedTable has a column of each type, and values on which most operators work.
const typedTable = `
CREATE TABLE v (bo boolean, i1 tinyint, i2 smallint, i4 integer, i8 bigint, i16 hugeint,
  d4 decimal(4,1), d15 decimal(15,2), d18 decimal(18,9), d38 decimal(38,10), f4 float, f8 double,
  s varchar, bl blob, da date, ti time, ts timestamp, iv interval);
INSERT INTO v VALUES (true, 2, 3, 2, 5, 6, 2.5, 2.00, 0.123456789, 7.25, 0.1, 2.5,
  '2', 'ab', '2020-02-29', '03:04:05', '2020-02-29 00:00:00', '1 day');`

var operands = strings.Fields(`bo i1 i2 i4 i8 i16 d4 d15 d18 d38 f4 f8 s bl da ti ts iv 2 300 5000000000 0.1 2.50 1e0 '2' null`)

var guessed = regexp.MustCompile(`compute (\S+ . varchar|varchar . \S+) without a cast`)

// wideDays is a sum that DuckDB takes only with a narrower integer.
var wideDays = regexp.MustCompile(`select (da [-+] i(8|16)|i(8|16) \+ da) from`)

// agreement checks expressions over typedTable against DuckDB. One that the
// binder takes must have DuckDB's type and value, and one that it refuses must
// fail in DuckDB too. The binder may leave a fault for the engine to find.
func agreement(t *testing.T, queries []string) {
	t.Helper()
	// The whole set takes half a minute, so by default a fixed sample stands for it.
	stride := 47
	if plantest.Exhaustive() {
		stride = 1
	}
	cat, err := frontend.ParseSchema("", typedTable)
	require.NoError(t, err)
	db := database(t, typedTable)
	for i := 0; i < len(queries); i += stride {
		query := queries[i]
		want, duckErr := sim.Query(t.Context(), db, query)
		q, err := frontend.Parse(query, cat)
		if err != nil {
			// In arithmetic, DuckDB sometimes guesses the type of a string, where Weir asks for a cast.
			if duckErr == nil && !guessed.MatchString(err.Error()) {
				t.Errorf("%s: DuckDB takes it, but %v", query, err)
			}
			continue
		}
		got, err := sim.Evaluate(t.Context(), db, q)
		if duckErr != nil {
			if err == nil && strings.HasPrefix(duckErr.Error(), "Binder") && !wideDays.MatchString(query) {
				t.Errorf("%s: has an answer, but DuckDB refuses it: %.60v", query, duckErr)
			}
			continue
		}
		if err == nil {
			err = sim.Compare(got, want)
		}
		if err != nil {
			t.Errorf("%s: %.200v", query, err)
		}
		types, err := duckTypes(t, db, query)
		require.NoError(t, err)
		assertTypes(t, types, q, query)
	}
}

func TestEveryPairOfTypes(t *testing.T) {
	var queries []string
	for _, form := range []string{
		"%s + %s", "%s - %s", "%s * %s", "%s / %s", "%s %% %s", "%s = %s", "%s < %s", "%s in (%s, null)", "%s || %s",
		"coalesce(%s, %s)", "case when bo then %s else %s end", "%s from v union all select %s",
	} {
		for _, a := range operands {
			for _, b := range operands {
				queries = append(queries, "select "+fmt.Sprintf(form, a, b)+" from v")
			}
		}
	}
	agreement(t, queries)
}

func TestFunctionsOfEveryType(t *testing.T) {
	var queries []string
	for _, form := range strings.Fields(`-_ not(_) abs(_) round(_) round(_,1) round(_,-1) round(_,i4) floor(_) ceil(_) trunc(_) sign(_)
		sqrt(_) pow(_,2) divide(_,2) length(_) upper(_) substr(s,_) concat(_,s) concat(_) year(_) hour(_) date_part('day',_)
		date_trunc('month',_) epoch(_) greatest(_,_) least(_,i4) nullif(_,_) nullif(i2,_) hash(_) _&_ _<<1
		sum(_) avg(_) min(_) count(_) any_value(_) median(_) mode(_) mad(_) product(_) stddev(_) quantile_cont(_,0.5) quantile_disc(_,0.5)
		approx_quantile(_,0.5) approx_count_distinct(_) arg_max(_,i4) string_agg(_,'') bool_or(_) bit_or(_)
		sum(_)over() lag(_)over() lag(i4,1,_)over() lag(_,1,null)over() first_value(_)over() ntile(_)over()`) {
		for _, a := range operands {
			queries = append(queries, "select "+strings.NewReplacer("(_", "("+a, ",_", ","+a, "-_", "-"+a, "_&_", a+" & "+a, "_<<", a+" <<").Replace(form)+" from v")
		}
	}
	agreement(t, queries)
}

func TestSignaturesAreDuckDBs(t *testing.T) {
	lines, err := sim.Query(t.Context(), database(t, "SELECT 1"), readFile(t, "../plan/function/testdata/duckdb.sql"))
	require.NoError(t, err)
	var want strings.Builder
	for _, row := range lines.Rows {
		want.WriteString(row[0].(string) + "\n")
	}
	require.Equal(t, want.String(), readFile(t, "../plan/function/duckdb.txt"))
}
