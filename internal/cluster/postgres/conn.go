package postgres

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/belay/belay/internal/store"
)

// patience is how long a statement waits for a database that is down.
const patience = 5 * time.Minute

// connect returns a view of one schema. It keeps no connection, so that any number share a pool.
func (s *Site) connect(pool *pgxpool.Pool, schema string) *sql.DB {
	db := sql.OpenDB(connector{stdlib.GetPoolConnector(pool), pool, s, schema})
	db.SetMaxIdleConns(0)
	return db
}

type connector struct {
	driver.Connector
	pool   *pgxpool.Pool
	site   *Site
	schema string
}

// Connect waits for the database, so that a restart only delays.
func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	for began := time.Now(); ; {
		conn, err := c.try(ctx)
		switch {
		case err == nil:
			return conn, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case time.Since(began) > patience || !c.site.pause(ctx, 100*time.Millisecond):
			return nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		}
	}
}

func (c connector) try(ctx context.Context) (*conn, error) {
	lent, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &conn{lent: lent.(*stdlib.Conn), from: c}
	if memo := conn.Conn().PgConn().CustomData(); memo["schema"] != c.schema {
		delete(memo, "schema")
		if _, err := conn.Conn().Exec(ctx, `SET search_path = "`+c.schema+`"`); err != nil {
			_ = conn.Close()
			return nil, err
		}
		memo["schema"] = c.schema
	}
	return conn, nil
}

type lent = *stdlib.Conn

// conn repeats what is safe to, if its connection breaks. Any other statement then fails with store.ErrUnavailable.
type conn struct {
	lent
	from connector
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return persist(ctx, c, repeatable(query), func() (driver.Rows, error) {
		coming, err := c.lent.QueryContext(ctx, query, args)
		if err != nil {
			return nil, err
		}
		for all := (&rows{columns: coming.Columns()}); ; {
			row := make([]driver.Value, len(all.columns))
			if err := coming.Next(row); errors.Is(err, io.EOF) {
				return all, coming.Close()
			} else if err != nil {
				_ = coming.Close() // which would say the same
				return nil, err
			}
			all.rest = append(all.rest, row)
		}
	})
}

// rows are read whole before the first is handed on, so that a query that breaks off can be repeated.
type rows struct {
	columns []string
	rest    [][]driver.Value
}

func (r *rows) Columns() []string { return r.columns }
func (r *rows) Close() error      { return nil }

func (r *rows) Next(into []driver.Value) error {
	if len(r.rest) == 0 {
		return io.EOF
	}
	copy(into, r.rest[0])
	r.rest[0], r.rest = nil, r.rest[1:]
	return nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return persist(ctx, c, repeatable(query), func() (driver.Result, error) { return c.lent.ExecContext(ctx, query, args) })
}

func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	tx, err := persist(ctx, c, true, func() (driver.Tx, error) { return c.lent.BeginTx(ctx, opts) })
	return transaction{tx, c}, err
}

type transaction struct {
	driver.Tx
	conn *conn
}

func (t transaction) Commit() error { return t.conn.explain(t.Tx.Commit()) }

func repeatable(query string) bool {
	query = strings.TrimSpace(query)
	return strings.HasPrefix(query, "SELECT") || strings.HasSuffix(query, "ON CONFLICT DO NOTHING")
}

func persist[T any](ctx context.Context, c *conn, repeatable bool, do func() (T, error)) (T, error) {
	const idle, tries = 'I', 100 // which is more than a pool has dead connections
	inTransaction := c.Conn().PgConn().TxStatus() != idle
	for try := 1; ; try++ {
		unsent := c.Conn().IsClosed()
		result, err := do()
		if err == nil || ctx.Err() != nil {
			return result, err
		} else if !c.Conn().IsClosed() || inTransaction || !repeatable && !unsent || try == tries {
			return result, c.explain(err)
		}
		_ = c.Close()
		c.from.pool.Reset() // the others have most likely broken too
		fresh, err := c.from.Connect(ctx)
		if err != nil {
			return result, err
		}
		c.lent = fresh.(*conn).lent
	}
}

func (c *conn) explain(err error) error {
	if err != nil && c.Conn().IsClosed() {
		return fmt.Errorf("%w: %s", store.ErrUnavailable, err.Error()) // not wrapped, or database/sql might repeat it
	}
	return err
}

// CheckNamedValue mends text that PostgreSQL would refuse.
func (c *conn) CheckNamedValue(v *driver.NamedValue) error {
	if text, ok := v.Value.(string); ok {
		v.Value = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	}
	return nil
}
