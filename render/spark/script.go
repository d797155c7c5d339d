package spark

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/sqlgen"
)

// Script is a plan as Spark SQL statements, which have no closing semicolon.
type Script struct {
	// Notes say where Spark will not follow the plan, or may give another answer
	// than DuckDB. Without any, it runs the plan as shown.
	Notes []string
	// Setup holds the settings, the views, and a cached table for each section
	// but the last. The settings last until the session ends.
	Setup []string
	// Query returns the answer. Each fragment is a CTE that bears its number.
	Query string
	// Cleanup frees the cached tables.
	Cleanup []string
}

// Source is where the data of a table is.
type Source struct {
	// Format is the name of one of Spark's data sources, such as parquet or csv.
	Format string
	// Path is a file or a folder that every executor can read. It is no pattern.
	Path string
	// Options are those of the data source.
	Options map[string]string
}

// NewScript writes p for Spark. If locate is set, it is asked for each table's
// data, and the script makes a temporary view of it. Otherwise the tables must
// be in Spark's catalog. NewScript fails if p has something that Spark lacks.
func NewScript(p *fragmenter.Plan, locate func(*catalog.Table) (Source, error)) (*Script, error) {
	s := &Script{Setup: sessionSettings(p.Workers)}
	for _, f := range p.Fragments {
		if !slices.Contains([]plan.RouteKind{plan.Gather, plan.Hash, plan.Broadcast, plan.RoundRobin, plan.Computed}, f.Output.Kind) {
			return nil, fmt.Errorf("an exchange of the kind %s cannot be written for Spark", f.Output.Kind)
		}
	}
	views, err := s.declare(tablesOf(p), locate)
	if err != nil {
		return nil, err
	}
	w := &writer{plan: p, views: views, readsFiles: locate != nil, names: p.Columns.Namer(), stored: map[fragmenter.TableID]placement{}}
	for _, f := range p.Fragments {
		w.noteDifferences(f.Root)
	}
	for _, id := range p.Order() {
		section := p.Sections[id]
		text, err := w.section(section)
		if err != nil {
			return nil, err
		}
		if id == 0 {
			s.Query = text
			continue
		}
		s.Setup = append(s.Setup, "CACHE TABLE "+tableName(section.Table)+" AS\n"+text)
		s.Cleanup = append(s.Cleanup, "DROP VIEW "+tableName(section.Table))
	}
	if s.Notes = w.notes; s.Query == "" {
		return nil, errors.New("the plan has no section that returns rows")
	}
	return s, nil
}

// declare adds a temporary view of each table that is located, or whose name has
// a dot and so is in another database. It returns the names of the views that are
// not the table's, since a temporary view cannot have a dot.
func (s *Script) declare(tables []*catalog.Table, locate func(*catalog.Table) (Source, error)) (map[string]string, error) {
	views := map[string]string{}
	for i, table := range tables {
		name, parts := table.Name, strings.Split(table.Name, ".")
		if len(parts) > 1 {
			name = fmt.Sprint("weir_view_", i)
			views[table.Name] = name
		}
		if locate != nil {
			source, err := locate(table)
			if err != nil {
				return nil, err
			}
			s.Setup = append(s.Setup, source.view(name))
		} else if len(parts) > 1 {
			for i, part := range parts {
				parts[i] = "`" + strings.ReplaceAll(part, "`", "``") + "`"
			}
			s.Setup = append(s.Setup, fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s AS SELECT * FROM IDENTIFIER(%s)", name, sqlgen.Spark.Text(strings.Join(parts, "."))))
		}
	}
	return views, nil
}

// String returns the text of a file for spark-sql -f.
func (s *Script) String() string {
	var b strings.Builder
	for _, note := range s.Notes {
		b.WriteString("-- Note: " + strings.Map(printable, note) + "\n")
	}
	for _, statement := range slices.Concat(s.Setup, []string{s.Query}, s.Cleanup) {
		b.WriteString(statement + ";\n")
	}
	return b.String()
}

// printable keeps a comment on its line.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func sessionSettings(workers int) []string {
	const optimizer = "org.apache.spark.sql.catalyst.optimizer."
	pairs := []string{
		// The meaning of the query.
		"ansi.enabled=true",
		"decimalOperations.allowPrecisionLoss=false",
		"parser.escapedStringLiterals=false",
		"session.timeZone=UTC",
		"sources.partitionColumnTypeInference.enabled=false",
		// No choice of join order or method, and no planning while it runs.
		"adaptive.enabled=false",
		"cbo.enabled=false",
		"autoBroadcastJoinThreshold=-1",
		"optimizer.runtime.bloomFilter.enabled=false",
		"optimizer.dynamicPartitionPruning.enabled=false",
		"optimizer.excludedRules=" + optimizer + "ReorderJoin," + optimizer + "PushDownLeftSemiAntiJoin," + optimizer + "PushLeftSemiLeftAntiThroughJoin",
		// A join trusts inputs that are hashed on some of its keys, or on one node.
		"requireAllClusterKeysForCoPartition=false",
		"maxSinglePartitionBytes=9223372036854775807",
		fmt.Sprint("shuffle.partitions=", workers),
		// A broadcast waits for all the fragments below it.
		"broadcastTimeout=-1",
	}
	for i, pair := range pairs {
		pairs[i] = "SET spark.sql." + pair
	}
	return pairs
}

func tablesOf(p *fragmenter.Plan) []*catalog.Table {
	var tables []*catalog.Table
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			if scan, ok := n.Op.(*plan.Scan); ok {
				tables = append(tables, scan.Table)
			}
		}
	}
	slices.SortFunc(tables, func(a, b *catalog.Table) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tables, func(a, b *catalog.Table) bool { return a.Name == b.Name })
}

func (s Source) view(table string) string {
	d := sqlgen.Spark
	literally := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	options := []string{"'path' " + d.Text(literally.Replace(s.Path))}
	for name, value := range s.Options {
		options = append(options, d.Text(name)+" "+d.Text(value))
	}
	slices.Sort(options)
	return fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s USING %s OPTIONS (%s)", d.Quote(table), d.Quote(s.Format), strings.Join(options, ", "))
}

func tableName(table fragmenter.TableID) string { return fmt.Sprint("weir_table_", table) }
