package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/render/spark"
)

const (
	targetSpark = "spark"
	toSparkSQL  = "spark-sql"
)

func (a *app) emitSpark(ctx context.Context, result *weir.Result) error {
	locate := func(t *catalog.Table) (spark.Source, error) { return a.sparkSource(ctx, t) }
	if a.dataDir == "" {
		locate = nil
	}
	script, err := spark.NewScript(result.Plan, locate)
	if err != nil {
		return err
	}
	return a.writeScript(result.Plan.Query, script.String(), script.Notes)
}

// sparkSource finds a table in --data.
func (a *app) sparkSource(ctx context.Context, t *catalog.Table) (spark.Source, error) {
	at, err := dataset.Locate(a.dataDir, t.Name)
	if err != nil {
		return spark.Source{}, err
	}
	source := spark.Source{Format: "parquet", Options: map[string]string{}}
	if source.Path, err = filepath.Abs(at.Path); err != nil {
		return source, err
	}
	if nested := func(f string) bool { return f != at.Path && filepath.Dir(f) != at.Path }; slices.ContainsFunc(at.Files, nested) &&
		!strings.Contains(strings.TrimPrefix(at.Files[0], at.Path), "=") {
		source.Options["recursiveFileLookup"] = "true"
	}
	ext := filepath.Ext(at.Files[0])
	if len(at.Files) > 1 && !slices.ContainsFunc(at.Files, func(f string) bool { return filepath.Ext(f) != ext }) {
		source.Options["pathGlobFilter"] = "*" + ext
	}
	if !at.CSV {
		return source, nil
	}
	source.Format = "csv"
	for name, value := range map[string]string{"header": "true", "multiLine": "true", "escape": `"`, "enforceSchema": "false", "mode": "FAILFAST"} {
		source.Options[name] = value
	}
	for _, file := range at.Files {
		if strings.ContainsAny(source.Path+file, `*?[]{}\`) {
			return source, fmt.Errorf(`%s: Spark cannot read a CSV file with any of *?[]{}\ in its path`, file)
		}
		if err := checkPlainCSV(file, t); err != nil {
			return source, fmt.Errorf("%s: %w: for Spark, save it as Parquet, or as UTF-8 CSV with commas", file, err)
		}
	}
	return source, a.checkNoEmptyText(ctx, t)
}

// checkNoEmptyText fails for a table with an empty string, which Spark reads from CSV as NULL.
func (a *app) checkNoEmptyText(ctx context.Context, t *catalog.Table) error {
	db, err := a.openDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := a.loadTable(ctx, db.DB, t); err != nil {
		return err
	}
	var found bool
	err = db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM "+duck.Ident(t.Name)+" WHERE '' IN (UNPACK(COLUMNS(*)::varchar))").Scan(&found)
	if found {
		return fmt.Errorf(`table %q has "" for an empty string, which Spark reads as NULL: for Spark, save it as Parquet`, t.Name)
	}
	return err
}

// checkPlainCSV fails for a file that Weir can read but Spark would misread.
func checkPlainCSV(path string, t *catalog.Table) error {
	f, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer f.Close()
	start := make([]byte, 4)
	_, _ = f.ReadAt(start, 0) // The reader reports a failure.
	quoted := strings.HasPrefix(strings.TrimPrefix(string(start), "\ufeff"), `"`)
	r := csv.NewReader(f)
	r.LazyQuotes = true      // A byte-order mark may come before a quote.
	var numeric, blobs []int // the places of such columns
	for first := true; ; first = false {
		fields, err := r.Read()
		switch line := strings.Join(fields, ""); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !utf8.ValidString(line):
			return errors.New("is not in UTF-8")
		case line == "" && slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.NotNull }):
			return errors.New("has a row of empty cells")
		case slices.Contains(fields, `\N`):
			return errors.New(`has \N for NULL`)
		case quoted && !first && slices.Contains(fields, "NA"):
			return errors.New("has NA, which may be R's NULL")
		case len(fields) == 1 && strings.HasPrefix(line, "(") && (strings.HasSuffix(line, " rows)") || line == "(1 row)"):
			return errors.New("has psql's footer")
		case line == `\.` || line == "\x1a":
			return errors.New("has a mark at its end")
		case slices.ContainsFunc(numeric, func(at int) bool { return strings.Contains(fields[at], ",") }):
			return errors.New("has a comma in a number")
		case slices.ContainsFunc(blobs, func(at int) bool { return strings.Contains(fields[at], `\`) }):
			return errors.New(`has \x in a blob, which Spark reads as text`)
		case !first:
			continue
		}
		fields[0] = strings.Trim(fields[0], "\ufeff\"")
		for _, c := range t.Columns {
			at := slices.IndexFunc(fields, func(name string) bool { return strings.EqualFold(name, c.Name) })
			if at < 0 && !strings.Contains(path, c.Name+"=") {
				return fmt.Errorf("has no heading %q between commas", c.Name)
			} else if at >= 0 && c.Type.Numeric() {
				numeric = append(numeric, at)
			} else if at >= 0 && c.Type.Kind == catalog.Blob {
				blobs = append(blobs, at)
			}
		}
	}
}
