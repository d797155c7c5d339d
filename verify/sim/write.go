package sim

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// File is what one writer would put in one bucket of one partition.
type File struct {
	Worker int `json:"worker"`
	// Partition is spelt as folders are, such as "ds=2024-03-01/hr=9".
	Partition string `json:"partition,omitempty"`
	// Bucket is nil in a table without buckets.
	Bucket *int  `json:"bucket,omitempty"`
	Rows   int64 `json:"rows"`
}

// writeFiles runs all that is below the fragment's table writer, if it has one,
// and keeps the rows in place of the table. It fails if they would break the
// table's layout.
func (s section) writeFiles(ctx context.Context, p *program) error {
	for n := range p.fragment.Root.All() {
		op, ok := n.Op.(*plan.TableWriter)
		if !ok {
			continue
		}
		rows := p.positioned(p.compile(n.Inputs[0], len(op.Order()) > 0))
		p.files = &store{cols: op.Uses()}
		err := s.fill(ctx, p.files, p, rows, func(t task) []string {
			return []string{t.worker + " AS target", t.lifespan + " AS task", rows.sender(t) + " AS sender", column(rows.position) + " AS position"}
		})
		if err == nil {
			err = p.checkFiles(ctx, op)
		}
		if err == nil {
			err = p.listFiles(ctx, op)
		}
		if err == nil && !s.opts.CountOnly {
			err = p.keepWritten(ctx, op)
		}
		return err
	}
	return nil
}

// placed returns the written rows with their partition and bucket.
func (p *program) placed(op *plan.TableWriter) string {
	bucket, folders := "NULL", []string{"NULL"}
	if by, ok := op.Buckets(); ok {
		bucket = p.bucket(by)
	}
	for _, c := range op.Partition() {
		name := p.plan.Columns.Get(c).Name
		if i := len(folders) - 1; i < len(op.Table.PartitionedBy) {
			name = op.Table.PartitionedBy[i]
		}
		label := p.scalar(plan.Literal(name+"=", catalog.Varchar.Type()))
		folders = append(folders, fmt.Sprintf("%s || coalesce(CAST(%s AS VARCHAR), '__HIVE_DEFAULT_PARTITION__')", label, column(c)))
	}
	return fmt.Sprintf("(SELECT *, concat_ws('/', %s) AS folder, %s AS bucket FROM %s)", list(folders), bucket, p.files.name)
}

// checkFiles looks at the rows, and believes nothing that the plan says of them.
func (p *program) checkFiles(ctx context.Context, op *plan.TableWriter) error {
	type test struct{ fault, rows string }
	var tests []test
	files := p.placed(op)
	switch op.Table.Layout.Kind {
	case catalog.Replicated:
		tests = append(tests, test{"the workers' copies differ", fmt.Sprintf(
			"SELECT 1 FROM %s GROUP BY %s HAVING count(DISTINCT target) < %d", files, list(columns(op.Cols)), p.plan.Workers)})
	case catalog.Bucketed:
		tests = append(tests, test{"a bucket has several writers", "SELECT 1 FROM " + files + " GROUP BY folder, bucket HAVING count(DISTINCT (task, sender)) > 1"})
	default:
		tests = append(tests, test{"a partition has several writers", fmt.Sprintf(
			"SELECT 1 FROM %s GROUP BY folder HAVING count(DISTINCT (task, sender)) > 1 AND (SELECT count(DISTINCT folder) FROM %[1]s) > 1", files)})
	}
	if order := op.Order(); len(order) > 0 {
		tests = append(tests, test{"a file is out of order", fmt.Sprintf(
			"SELECT 1 FROM (SELECT *, dense_rank()%s AS place FROM %s) QUALIFY place < lag(place) OVER (PARTITION BY task, sender, folder, bucket ORDER BY position)",
			over(nil, order), files)})
	}
	for i, c := range op.Table.Columns {
		if c.NotNull {
			tests = append(tests, test{"column " + c.Name + " is NOT NULL, but gets a NULL", "SELECT 1 FROM " + files + " WHERE " + column(op.Cols[i]) + " IS NULL"})
		}
	}
	for _, t := range tests {
		faults, err := p.count(ctx, "SELECT count(*) FROM ("+t.rows+")")
		if err != nil {
			return err
		}
		if faults > 0 {
			return fmt.Errorf("writing table %s: %s", op.Table.Name, t.fault)
		}
	}
	return nil
}

func (p *program) listFiles(ctx context.Context, op *plan.TableWriter) error {
	query := "SELECT target, folder, bucket, count(*) FROM " + p.placed(op) + " GROUP BY target, folder, bucket, task ORDER BY ALL"
	p.result.Files = []File{}
	return p.rows(ctx, query, func(rows *sql.Rows) error {
		defer rows.Close()
		for rows.Next() {
			var f File
			if err := rows.Scan(&f.Worker, &f.Partition, &f.Bucket, &f.Rows); err != nil {
				return err
			}
			p.result.Files = append(p.result.Files, f)
		}
		return rows.Err()
	})
}

// keepWritten reads the rows that the table would gain.
func (p *program) keepWritten(ctx context.Context, op *plan.TableWriter) (err error) {
	query := "SELECT " + list(columns(op.Cols)) + " FROM " + p.files.name
	if op.Table.Layout.Kind == catalog.Replicated {
		query += " WHERE target = 0"
	}
	p.written, err = querier(p.rows).answer(ctx, query, p.opts.MaxAnswerBytes)
	return err
}

// tableWriter counts the rows that writeFiles kept for each task.
func (p *program) tableWriter(n *plan.Node, op *plan.TableWriter) stream {
	if p.files == nil {
		p.fail(fmt.Errorf("fragment %d has a table writer below another", p.fragment.ID))
		return stream{node: n}
	}
	counts := fmt.Sprintf("(SELECT range AS task, (SELECT count(*) FROM %s WHERE task = range) AS written FROM range(%d))", p.files.name, p.taskCount(p.fragment))
	return p.leaf(stream{}, n.Logical.Cols, []string{"written AS " + column(op.Count)}, counts, func(t task) string { return "task = " + t.lifespan })
}

func (p *program) tableFinish(n *plan.Node, op *plan.TableFinish) stream {
	in, total := p.compile(n.Inputs[0], false), "sum"
	if op.Copies {
		total = "max"
	}
	return stream{}.then(text(func(in []string) string {
		return fmt.Sprintf("SELECT CAST(coalesce(%s(%s), 0) AS BIGINT) AS %s FROM (%s)", total, column(op.Count), column(op.Total), in[0])
	}), props.Cols(op.Total), in.node)
}
