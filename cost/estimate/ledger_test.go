package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/settings"
)

// A ledger, whose samples hold a small part of each key's values. The late accounts are
// closed and hardly used, and the first owners are firms. Transfers have 64-bit ids, and
// nearly all disputes are about one shop in twenty.
const ledger = `
	CREATE MACRO lot(i, salt) AS hash(i * 16 + salt) % 1000003 / 1000003;
	CREATE TABLE owners AS SELECT md5(i::varchar)::uuid AS id, i < 2000 AS firm FROM range(50000) t(i);
	CREATE TABLE accounts AS SELECT 'A' || i AS number, md5((i // 2)::varchar)::uuid AS owner, i >= 70000 AS closed FROM range(100000) t(i);
	CREATE TABLE shops AS SELECT i AS id, i % 20 = 3 AS online, (i + 17) % 20 AS kind FROM range(2000) t(i);
	CREATE TABLE transfers AS SELECT 9007199254740993000 + i AS id, 'A' || floor(pow(lot(i, 1), 3) * 80000)::int AS payer,
		CASE WHEN i % 2 = 0 THEN 'A' || floor(pow(lot(i, 2), 3) * 80000)::int END AS payee, (lot(i, 3) * 1999)::int AS shop,
		CASE WHEN i % 3 = 0 THEN date 'infinity' ELSE date '2020-01-01' + (i % 900)::int END AS due FROM range(250000) t(i);
	CREATE TABLE disputes AS SELECT id AS about FROM transfers WHERE lot(id % 1000000, 4) < CASE WHEN shop % 20 = 3 THEN 0.3 ELSE 0.001 END`

func TestALedger(t *testing.T) {
	db, cat := analyzed(t, ledger, "owners", "accounts", "shops", "transfers", "disputes")
	cat.Table("transfers").PrimaryKey = []string{"id"}
	const ofFirms = "FROM accounts JOIN owners ON id = owner WHERE firm"
	for name, from := range map[string]string{
		"a plain key":                       "transfers JOIN accounts ON payee = number WHERE closed",
		"one key computed":                  "transfers JOIN accounts ON trim(payer) = number WHERE closed",
		"both keys computed":                "transfers JOIN accounts ON lower(payer) = lower(number) WHERE closed",
		"a key with a default":              "transfers JOIN accounts ON coalesce(payee, '') = number WHERE closed",
		"one of two keys":                   "transfers JOIN accounts ON coalesce(payee, payer) = number WHERE closed",
		"semi join with a join":             "transfers WHERE payer IN (SELECT number " + ofFirms + ")",
		"join with the groups of one":       "transfers JOIN (SELECT DISTINCT number " + ofFirms + ") ON number = payer",
		"join with groups":                  "(SELECT payer, count(*) FROM transfers GROUP BY 1) JOIN accounts ON number = payer WHERE closed",
		"join with a union":                 "(SELECT payer FROM transfers UNION ALL SELECT payee FROM transfers) JOIN accounts ON number = payer WHERE closed",
		"filter above a left join":          "transfers LEFT JOIN accounts ON number = payer WHERE closed OR number IS NULL",
		"left join after another":           "transfers LEFT JOIN accounts ON number = payer LEFT JOIN owners o ON o.id = owner WHERE coalesce(firm, true)",
		"a few rows with a child":           "transfers t JOIN shops s ON s.id = shop JOIN disputes ON about = t.id WHERE online",
		"last digits of a 64-bit id":        "transfers WHERE id % 10 = 3",
		"expression beside a key":           "transfers WHERE length(payer) + shop // 1900 = 2",
		"a hot key from a subquery":         "transfers WHERE payer = (SELECT min(number) FROM accounts WHERE number LIKE 'A0%')",
		"a key from a list":                 "transfers JOIN accounts ON number = payer JOIN (VALUES (true)) v(x) ON x = closed",
		"unions on both sides":              "(SELECT payer FROM transfers UNION ALL SELECT payee FROM transfers) JOIN (SELECT number FROM accounts WHERE closed UNION ALL SELECT number FROM accounts WHERE number > 'A95') ON number = payer",
		"a filter two joins from a union":   "(SELECT payer FROM transfers UNION ALL SELECT payee FROM transfers) JOIN accounts ON number = payer JOIN owners ON id = owner WHERE firm",
		"the groups of a small table":       "transfers t JOIN (SELECT DISTINCT id // 20 * 20 + 3 AS id FROM shops) s ON s.id = shop JOIN disputes ON about = t.id",
		"the first row of each key":         "transfers JOIN (SELECT DISTINCT ON (number) * FROM accounts ORDER BY number, owner) ON number = payer WHERE closed",
		"a count that is above zero":        "transfers WHERE (SELECT count(*) FROM accounts WHERE number = payer AND closed) > 0",
		"groups that have a row":            "accounts JOIN (SELECT payer FROM transfers GROUP BY 1 HAVING max(shop) > 1950) ON payer = number WHERE closed",
		"IS TRUE of a subquery":             "transfers WHERE (payer IN (SELECT number FROM accounts WHERE closed)) IS TRUE",
		"IN or else, after a join":          "transfers JOIN accounts ON number = payer WHERE owner IN (SELECT id FROM owners WHERE firm) OR shop < 0",
		"left joins from the smallest":      "owners o LEFT JOIN accounts ON owner = o.id LEFT JOIN transfers ON payer = number WHERE firm",
		"the extreme of each group":         "transfers t JOIN accounts ON number = payer WHERE number < 'A1' AND id = (SELECT max(id) FROM transfers WHERE payer = t.payer)",
		"the row with a window's extreme":   "(SELECT id, max(id) OVER (PARTITION BY payer) AS last FROM transfers) WHERE id = last",
		"groups of one value":               "(SELECT payee FROM transfers WHERE shop < 100 GROUP BY 1 HAVING min(id) = max(id))",
		"groups with no repeat":             "(SELECT payee FROM transfers WHERE shop < 100 GROUP BY 1 HAVING count(*) = count(DISTINCT shop))",
		"NULL-safe, with NULLs on one side": "transfers JOIN accounts ON payee IS NOT DISTINCT FROM number WHERE closed",
		"hashed keys":                       "transfers JOIN accounts ON md5(concat_ws('-', payer, 1)) = md5(number || '-' || 1) WHERE closed",
		"a bound from a subquery":           "transfers t JOIN disputes ON about = t.id JOIN shops s ON s.id = shop WHERE kind <= (SELECT min(kind) FROM shops)",
		"infinity":                          "transfers WHERE due = 'infinity'::date",
		"range that holds only that":        "transfers WHERE due > date '2030-01-01'",
		"UUID in capitals, then joined":     "owners JOIN accounts ON owner = id JOIN transfers ON payer = number WHERE owner = 'CFCD2084-95D5-65EF-66E7-DFF9F98764DA'",
	} {
		t.Run(name, func(t *testing.T) {
			r, rows := optimize(t, cat, "SELECT 1 FROM "+from), trueRows(t, db, "SELECT 1 FROM "+from)
			assert.LessOrEqual(t, qError(r.Root.Logical.Rows, rows), 1.25, "estimated %.0f rows of %.0f", r.Root.Logical.Rows, rows)
			requireOneEstimate(t, estimate.New(settings.Default()), r)
		})
	}
}

func TestAGivenCountOfAPaddedSideHolds(t *testing.T) {
	const joins = "SELECT 1 FROM nation LEFT JOIN (customer LEFT JOIN orders ON o_custkey = c_custkey) ON c_nationkey = n_nationkey"
	rows := func(sql string) float64 { return optimize(t, benchmarkCatalog(t, "tpch"), sql).Root.Logical.Rows }
	assert.InEpsilon(t, 1000*rows(joins), rows("/*+ ROWS(customer orders *1000) */"+joins), 0.01)
}
