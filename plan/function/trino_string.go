package function

import (
	"slices"

	"github.com/weir/weir/catalog"
)

// javaSpace is what Java counts as white space.
const javaSpace = "\t\n\v\f\r\x1c\x1d\x1e\x1f \u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000"

func (l *trinoList) strings() {
	l.total("lower", "(varchar) varchar", as("lower($1)"))
	l.total("upper", "(varchar) varchar", as("CASE WHEN contains($1, 'ß') THEN replace(upper($1), 'ẞ', 'ß') ELSE upper($1) END"))
	l.total("length", "(varchar) bigint; (blob) bigint", translate(func(t *translator) string {
		if t.kind(0) == catalog.Blob {
			return t.call("octet_length($1)")
		}
		return t.call("length($1)")
	}))
	l.total("trim ltrim rtrim", "(varchar) varchar; (varchar, varchar) varchar", translate(func(t *translator) string {
		return t.call(t.Name+"($1, $2)", t.Quote(javaSpace))
	}))
	l.strict("lpad rpad", "(varchar, bigint, varchar) varchar", translate(func(t *translator) string {
		return t.call("CASE WHEN $2 < 0 OR $3 = '' THEN $F('padding needs a length of 0 or more, and some text') ELSE " + t.Name + "($1, CAST($2 AS INTEGER), $3) END")
	}))
	l.total("substr substring", "(varchar, bigint) varchar; (varchar, bigint, bigint) varchar", asByArity(2,
		"substr($1, $2, CASE WHEN $2 = 0 OR -$2 > length($1) THEN 0 ELSE length($1) END)",
		"substr($1, $2, CASE WHEN $2 = 0 OR -$2 > length($1) OR $3 < 0 THEN 0 * $3 ELSE $3 END)"))
	l.total("replace", "(varchar, varchar) varchar; (varchar, varchar, varchar) varchar", asByArity(2, "replace($1, $2, '')",
		`CASE WHEN $2 = '' THEN regexp_replace($1, '', replace($3, '\', '\\'), 'g') ELSE replace($1, $2, $3) END`))
	l.total("translate", "(varchar, varchar, varchar) varchar", as("translate($1, $2, $3)"))
	l.total("starts_with", "(varchar, varchar) boolean", as("starts_with($1, $2)"))
	l.strict("strpos", "(varchar, varchar) bigint; (varchar, varchar, bigint) bigint", asByArity(2, "strpos($1, $2)",
		"CASE WHEN $3 = 0 THEN $F('the instance cannot be 0') WHEN $1 || $2 || $3 IS NULL THEN NULL WHEN $2 = '' THEN 1 "+
			"ELSE coalesce(list_filter(range(1, length($1) + 1), lambda $i: substr($1, $i, length($2)) = $2)[$3], 0) END"))
	l.total("reverse", "(varchar) varchar; (array(T)) array(T)", translate(func(t *translator) string {
		if t.kind(0) == catalog.Array {
			return t.call("list_reverse($1)")
		}
		return t.join(t.call("list_reverse(string_split($1, ''))"), "''")
	}))
	l.strict("chr", "(bigint) varchar", as("chr(CAST($1 AS INTEGER))"))
	l.strict("codepoint", "(varchar) integer", as("CASE WHEN length($1) <> 1 THEN $F('codepoint takes one character') ELSE unicode($1) END"))
	l.add("normalize", Function{Signatures: "(varchar) varchar", Strict: true, Infallible: true, DuckDB: as("nfc_normalize($1)")})
	l.strict("hamming_distance", "(varchar, varchar) bigint", as("CASE WHEN length($1) <> length($2) THEN $F('the strings must have one length') "+
		"ELSE len(list_filter(range(1, length($1) + 1 + 0 * length($2)), lambda $i: substr($1, $i, 1) <> substr($2, $i, 1))) END"))
	l.strict("levenshtein_distance", "(varchar, varchar) bigint", translate(func(t *translator) string {
		// DuckDB counts bytes, so each character first becomes one byte.
		recoded := func(text string) string {
			return "translate(" + text + ", list_aggr($3, 'string_agg', ''), list_aggr(list_transform(range(len($3)), lambda $i: chr(CAST($i + 1 AS INTEGER))), 'string_agg', ''))"
		}
		return t.call("CASE WHEN strlen($1 || $2) = length($1 || $2) THEN levenshtein($1, $2) WHEN len($3) > 127 THEN $F('too many different characters') "+
			"ELSE levenshtein("+recoded("$1")+", "+recoded("$2")+") END", t.call("list_distinct(string_split($1 || $2, ''))"))
	}))
	l.strict("luhn_check", "(varchar) boolean", translate(func(t *translator) string {
		return t.sql("CASE WHEN $1 = '' THEN FALSE ELSE list_sum(list_transform(list_reverse(regexp_extract_all($1, '.')), "+
			"lambda $d, $i: CASE WHEN $i % 2 = 1 THEN CAST($d AS INTEGER) ELSE [0, 2, 4, 6, 8, 1, 3, 5, 7, 9][CAST($d AS INTEGER) + 1] END)) % 10 = 0 END",
			t.checked(t.arg(0), `\d*`, "string of digits"))
	}))
	l.add("concat_ws", Function{Signatures: "(varchar, varchar, varchar...) varchar; (varchar, array(varchar)) varchar", Infallible: true,
		DuckDB: translate(func(t *translator) string {
			if t.kind(1) == catalog.Array {
				return t.join(t.call("list_filter($2, lambda $x: $x IS NOT NULL)"), t.arg(0))
			}
			return t.call("concat_ws($*)")
		})})
	l.refined("concat", "(varchar, varchar, varchar...) varchar; (blob, blob, blob...) blob; (array(T), array(T), array(T)...) array(T); (array(T), T) array(T); (T, array(T)) array(T)",
		nil, translate(func(t *translator) string {
			pieces := t.Operands()
			for i, arg := range t.Args {
				if arg.Type != t.Type {
					pieces[i] = t.sql("CASE WHEN $1 IS NOT NULL THEN [$1] END", arg.SQL)
				}
			}
			return concatenation(pieces)
		}))
	l.splitting()
	l.add("format", Function{Signatures: "(varchar, any, any...) varchar", DuckDB: translate((*translator).format)})
	l.strict("soundex", "(varchar) varchar", translate(func(t *translator) string {
		// H and W do not part equal codes, and a vowel does.
		codes := "regexp_extract_all(translate(left($1, 1) || translate(substr($1, 2), 'HW', ''), 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', '01230120022455012623010202'), '.')"
		kept := "list_filter($2, lambda $c, $i: $i > 1 AND $c <> '0' AND $c <> $2[$i - 1])"
		return t.let(t.sql(`regexp_replace(upper($1), '\PL', '', 'g')`, t.arg(0)), func(letters string) string {
			return t.sql("CASE WHEN $1 = '' THEN '' ELSE rpad(left($1, 1) || coalesce(list_aggr("+kept+", 'string_agg', ''), ''), 4, '0') END",
				t.checked(letters, "[A-Z]*", "English word"), t.sql(codes, letters))
		})
	}))
	l.strict("word_stem", "(varchar) varchar; (varchar, varchar) varchar", nil)
	l.strict("format_number", "(bigint) varchar; (double) varchar", nil)
}

func (l *trinoList) splitting() {
	const pieces = "CASE WHEN $2 = '' THEN $F('the delimiter cannot be empty') ELSE string_split($1 || left($2, 0), $2) END"
	l.strict("split", "(varchar, varchar) array(varchar); (varchar, varchar, bigint) array(varchar)", translate(func(t *translator) string {
		if len(t.Args) == 2 {
			return t.call(pieces)
		}
		return t.let(t.call(pieces), func(all string) string {
			return t.sql("CASE WHEN $2 < 1 THEN $F('the limit must be positive') WHEN len($1) <= $2 THEN $1 WHEN len($1) > $2 THEN $1[1:$2 - 1] || [$3] END",
				all, t.arg(2), t.join(all+"["+t.arg(2)+":]", t.arg(1)))
		})
	}))
	l.strict("split_part", "(varchar, varchar, bigint) varchar",
		as("CASE WHEN $3 < 1 THEN $F('the index must be positive') WHEN $2 = '' THEN nullif(substr($1, $3, 1), '') ELSE string_split($1 || left($2, 0), $2)[$3] END"))
	entries := func(t *translator) string {
		// A delimiter may end the last entry.
		list := t.sql("CASE WHEN $1[-1] = '' THEN $1[1:len($1) - 1] ELSE $1 END", t.call(pieces))
		return t.transform(list, func(entry string) string {
			return t.sql("CASE WHEN len($1) <> 2 THEN $F('each entry needs exactly one delimiter between its key and its value') ELSE row($1[1], $1[2]) END",
				t.sql("string_split($1, $2)", entry, t.arg(2)))
		})
	}
	l.strict("split_to_map", "(varchar, varchar, varchar) map(varchar, varchar)",
		translate(func(t *translator) string { return "map_from_entries(" + entries(t) + ")" }))
	l.strict("split_to_multimap", "(varchar, varchar, varchar) map(varchar, array(varchar))",
		translate(func(t *translator) string { return t.multimap(entries(t)) }))
}

func (l *trinoList) binary() {
	l.total("to_utf8", "(varchar) blob", as("encode($1)"))
	l.strict("from_utf8", "(blob) varchar", as("decode($1)"))
	l.total("to_hex", "(blob) varchar", as("hex($1)"))
	l.strict("from_hex", "(varchar) blob", translate(func(t *translator) string {
		return "unhex(" + t.checked(t.arg(0), `(?:[0-9a-fA-F]{2})*`, "hexadecimal string") + ")"
	}))
	l.total("to_base64", "(blob) varchar", as("to_base64($1)"))
	l.total("to_base64url", "(blob) varchar", as("translate(to_base64($1), '+/', '-_')"))
	const padded = "from_base64($1 || repeat('=', (4 - length($1) % 4) % 4))"
	l.strict("from_base64", "(varchar) blob", as(padded))
	l.strict("from_base64url", "(varchar) blob", translate(func(t *translator) string { return t.sql(padded, t.call("translate($1, '-_', '+/')")) }))
	l.total("md5 sha1 sha256", "(blob) blob", translate(func(t *translator) string { return t.call("unhex(" + t.Name + "($1))") }))
	l.total("to_big_endian_64", "(bigint) blob", as("unhex(lpad(hex($1), 16, '0'))"))
	l.strict("from_big_endian_64", "(blob) bigint", as("CASE WHEN octet_length($1) <> 8 THEN $F('expected 8 bytes') ELSE CAST(CAST($1 AS BIT) AS BIGINT) END"))
	l.total("sha512 xxhash64 murmur3 spooky_hash_v2_32 spooky_hash_v2_64", "(blob) blob", nil)
	l.total("hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512", "(blob, blob) blob", nil)
	l.total("crc32", "(blob) bigint", nil)
	l.add("uuid", Function{Signatures: "() uuid", Volatile: true, Infallible: true, NeverNull: true, DuckDB: as("uuid()")})
}

func (l *trinoList) urls() {
	// Trino gives NULL for a text with a character that no URL has, or a stray % or #.
	const (
		character = `(?:[^\x00-\x20"<>\\^{|}%#\x60\x7f]|%[0-9a-fA-F]{2})`
		valid     = character + `*(?:#` + character + `*)?`
		scheme    = `^(?:[a-zA-Z][-+.a-zA-Z0-9]*:)?`
		server    = scheme + `//(?:[^@/?#]*@)?([-.a-zA-Z0-9]+|\[[0-9a-fA-F:.]+\])(?::(\d*))?(?:[/?#]|$)`
		query     = `^[^?#]*\?([^#]*)`
		decoded   = "url_decode(replace($1, '+', ' '))"
	)
	part := func(t *translator, syntax, group string) string {
		return t.sql("CASE WHEN regexp_full_match($1, $2) THEN regexp_extract($1, $3, $4) END", t.arg(0), t.Quote(valid), t.Quote(syntax), group)
	}
	for _, p := range [][2]string{
		{"protocol", `^([a-zA-Z][-+.a-zA-Z0-9]*):`}, {"host", server}, {"query", query}, {"fragment", `#(.*)`},
		{"path", `^(?:[a-zA-Z][-+.a-zA-Z0-9]*:[^/].*|` + scheme[1:] + `(?://[^/?#]*)?([^?#]*))`},
	} {
		// Escapes that are not UTF-8 fail to decode.
		l.strict("url_extract_"+p[0], "(varchar) varchar", translate(func(t *translator) string { return "url_decode(" + part(t, p[1], "1") + ")" }))
	}
	l.total("url_extract_port", "(varchar) bigint", translate(func(t *translator) string { return "TRY_CAST(" + part(t, server, "2") + " AS BIGINT)" }))
	l.strict("url_extract_parameter", "(varchar, varchar) varchar", translate(func(t *translator) string {
		pair := t.sql("list_filter(string_split(nullif($1, ''), '&'), lambda $p: split_part($p, '=', 1) = $2)[1]", part(t, query, "1"), t.arg(1))
		return t.sql(decoded, t.sql("regexp_extract($1, '=(.*)', 1)", pair))
	}))
	l.strict("url_decode", "(varchar) varchar", translate(func(t *translator) string {
		return t.sql(decoded, t.checked(t.arg(0), `(?:[^%]|%[0-9a-fA-F]{2})*`, "encoded text"))
	}))
	l.total("url_encode", "(varchar) varchar", translate(func(t *translator) string {
		text := t.call("url_encode($1)")
		for change := range slices.Chunk([]string{"%20", "+", "%2A", "*", "~", "%7E"}, 2) {
			text = t.sql("replace($1, $2, $3)", text, t.Quote(change[0]), t.Quote(change[1]))
		}
		return text
	}))
}
