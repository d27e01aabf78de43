package store

import (
	"context"
	"database/sql"
)

// A sequence is some statements in one transaction. It does nothing after its first error.
type sequence struct {
	ctx context.Context
	tx  *writer
	err error
}

// exec returns how many rows the statement changed.
func (q *sequence) exec(statement string, args ...any) (changed int64) {
	if q.err != nil {
		return 0
	}
	var result sql.Result
	if result, q.err = q.tx.exec(q.ctx, statement, args...); q.err == nil {
		changed, q.err = result.RowsAffected()
	}
	return changed
}

func (q *sequence) number(query string, args ...any) (n int64) {
	if q.err == nil {
		q.err = q.tx.QueryRowContext(q.ctx, query, args...).Scan(&n)
	}
	return n
}

// each visits the one column of a query, and holds only one row at a time.
func (q *sequence) each(query string, visit func(string), args ...any) {
	if q.err != nil {
		return
	}
	var rows *sql.Rows
	if rows, q.err = q.tx.query(q.ctx, query, args...); q.err != nil {
		return
	}
	defer rows.Close()
	for q.err == nil && rows.Next() {
		var column string
		if q.err = rows.Scan(&column); q.err == nil {
			visit(column)
		}
	}
	if q.err == nil {
		q.err = rows.Err()
	}
}
