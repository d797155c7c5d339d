package draw

import "slices"

// selecting draws a SELECT of plain columns from body, as a subquery.
func (g *generator) selecting(with, body *text, from relation) relation {
	outputs := g.outputs(3)
	items := make([]*text, len(outputs))
	for i, c := range outputs {
		items[i] = phrase("%s AS %s", g.leaf(scope{relation: from}, c.class), c.text)
	}
	return g.aliased(query{phrase("(%sSELECT %s FROM %s)", with, list(", ", items...), body), outputs, from.rows})
}

// unnested joins a table to the elements of an array of its own values, which
// may be NULL or empty.
func (g *generator) unnested() relation {
	from, alias := g.table(), g.name("u")
	value := func() *text { return g.leaf(scope{relation: from}, whole) }
	array := phrase(pick(g.dice, "ARRAY[%s, %s]", "list_slice(ARRAY[%s, 2], 1, CAST(%s %% 3 AS bigint))", "CASE WHEN %s > 1 THEN ARRAY[1, %s] END"), value(), value())
	on := raw("TRUE")
	if g.percent(25) {
		on = first(phrase(alias+".e <> %s", value()), on)
	}
	body := phrase("%s "+pick(g.dice, "JOIN", "LEFT JOIN")+" unnest(%s) WITH ORDINALITY "+alias+"(e, p) ON %s", from.text, array, on)
	from.columns = append(slices.Clip(from.columns), column{text: raw("%s.e", alias), class: whole, weight: 20}, column{text: raw("%s.p", alias), class: whole, weight: 8})
	from.rows *= 2
	return g.selecting(raw(""), body, from)
}

// recursive follows one table's values through another for a few rounds.
func (g *generator) recursive() relation {
	start, next, name := g.table(), g.table(), g.name("r")
	value := func(of relation) *text { return phrase("CAST(%s AS bigint)", g.leaf(scope{relation: of}, whole)) }
	step := phrase("SELECT %s, "+name+".origin, round + 1 FROM "+name+pick(g.dice, " JOIN", " LEFT JOIN")+" %s ON %s = "+name+".node WHERE round < 2",
		value(next), next.text, next.columns[0].text)
	step = g.simplifies(phrase(pick(g.dice, " UNION %s", " UNION ALL %s"), step), raw(""))
	with := phrase("WITH RECURSIVE "+name+"(node, origin, round) AS (SELECT %s, %s, 0 FROM %s%s) ", value(start), value(start), start.text, step)
	rounds := relation{rows: 4 * start.rows}
	for _, c := range []string{"node", "origin", "round"} {
		rounds.columns = append(rounds.columns, column{text: raw("%s.%s", name, c), class: whole, weight: 4})
	}
	return g.selecting(with, raw("%s", name), rounds)
}
