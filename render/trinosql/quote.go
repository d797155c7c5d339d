package trinosql

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/render/internal/sql"
)

// Quote writes a name as an identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Text writes a string literal. Control characters are escaped, so that it
// stays on one line.
func Text(s string) string {
	s = strings.ReplaceAll(s, "'", "''")
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + s + "'"
	}
	var b strings.Builder
	for _, r := range s {
		if r == '\\' || unicode.IsControl(r) {
			fmt.Fprintf(&b, `\%04X`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return "U&'" + b.String() + "'"
}

// compound matches names that need no quotes. Trino's reserved words with an
// underscore all start with current_ or json_.
var compound = regexp.MustCompile(`^[a-z][a-z0-9]*_[a-z0-9_]+$`)

// identifier is [Quote], but leaves a name bare where no keyword can be like it.
func identifier(name string) string {
	if compound.MatchString(name) && !strings.HasPrefix(name, "current_") && !strings.HasPrefix(name, "json_") {
		return name
	}
	return Quote(name)
}

// TableName writes a table's name, after its catalog and schema if it has them.
func TableName(t *catalog.Table) string {
	name := Quote(t.Name)
	if t.Schema == "" {
		return name
	}
	return strings.Join(append(sql.Each(strings.SplitN(t.Schema, ".", 2), Quote), name), ".")
}
