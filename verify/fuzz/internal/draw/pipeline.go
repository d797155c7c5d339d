package draw

import (
	"fmt"
	"slices"
)

// stageColumns are the columns of every stage of a pipeline.
const stageColumns = "pqrs"

// pipeline draws a chain of CTEs, each of which computes one column anew. A stage may
// read any earlier one again, so normal forms differ in what they need of a shared subplan.
func (g *generator) pipeline() relation {
	start, other, name := scope{relation: g.table()}, g.flatTable(), g.name("s")
	g.tables = 0
	var items []*text
	for _, c := range stageColumns {
		items = append(items, phrase("%s AS "+string(c), g.leaf(start, number)))
	}
	stages := []*text{raw("%s_0", name)}
	with := phrase("WITH %s AS (SELECT %s FROM %s)", stages[0], list(", ", items...), start.text)
	for i := range g.between(3, 5) {
		next, unchanged := raw("%s_%d", name, i+1), phrase("SELECT * FROM %s", stages[i])
		with = phrase("%s, %s AS (%s)", with, next, g.simplifies(g.stage(stages, other), unchanged))
		stages = append(stages, next)
	}
	last := relation{rows: start.rows}
	for _, c := range stageColumns {
		last.columns = append(last.columns, column{text: raw("%c", c), class: number, weight: 1})
	}
	s := scope{relation: last}
	rest := phrase(" FROM %s%s", stages[len(stages)-1], pick(g.dice, raw(""), raw(" GROUP BY 1, 2"), phrase(" WHERE %s > 1", g.leaf(s, number))))
	outputs := []column{g.output(number), g.output(number)}
	return g.aliased(query{phrase("(%s SELECT %s AS %s, %s AS %s%s)", with,
		pick(g.dice, last.columns...).text, outputs[0].text, pick(g.dice, last.columns...).text, outputs[1].text, rest), outputs, last.rows})
}

// stage draws a query over the last of the stages, which has at most as many rows.
func (g *generator) stage(stages []*text, other scope) *text {
	own := func() *text { return raw("x.%c", stageColumns[g.IntN(len(stageColumns))]) }
	changed := g.IntN(len(stageColumns))
	var kept []*text
	for _, c := range stageColumns {
		kept = append(kept, raw("x.%c", c))
	}
	with := func(value *text) *text {
		items := slices.Clone(kept)
		items[changed] = phrase(fmt.Sprintf("%%s AS %c", stageColumns[changed]), value)
		return phrase("SELECT %s FROM %s x", list(", ", items...), stages[len(stages)-1])
	}
	earlier := phrase("%s x%s", pick(g.dice, stages[len(stages)-1], pick(g.dice, stages...)),
		g.sometimes(40, func() *text { return phrase(" WHERE %s "+g.comparator()+" %s", own(), g.literal(whole)) }))
	value, key := g.leaf(other, number), other.columns[g.IntN(numeric)].text
	totals := phrase("%s "+pick(g.dice, "", "LEFT ")+"JOIN (SELECT %s AS k, "+pick(g.dice, "max", "count")+"(%s) AS v FROM %s GROUP BY 1) y ON y.k = %s",
		with(raw("y.v")), own(), own(), earlier, own())
	looked := with(phrase("(SELECT max(%s) FROM %s WHERE %s = %s AND %[1]s < %[5]s)", value, other.text, key, own(), own()))
	split := own()
	return pick(g.dice, totals, totals, totals, looked, looked,
		with(phrase("count(%s) OVER (PARTITION BY %s)", own(), own())),
		phrase("%s GROUP BY %s", with(raw("count(*)")), list(", ", slices.Delete(slices.Clone(kept), changed, changed+1)...)),
		phrase("%s WHERE %s IN (SELECT %s FROM %s)", with(own()), own(), own(), earlier),
		phrase("%s WHERE %s > 2 UNION ALL %s WHERE %[2]s <= 2", with(own()), split, with(own())),
		phrase("%s "+pick(g.dice, "EXCEPT", "INTERSECT")+" SELECT * FROM %s", with(own()), earlier))
}
