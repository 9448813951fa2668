//go:build cluster

package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belay/belay/test/cluster/engines"
	"github.com/belay/belay/test/rig"
)

// gauge measures a contender from outside, the same way for each. It gives it a database of its own.
type gauge struct {
	*rig.Rig
	url string
	db  *pgx.Conn
	// pids are the contender's processes.
	pids []int
}

func newGauge(r *rig.Rig) *gauge {
	ctx, name := r.T.Context(), fmt.Sprint("bench", time.Now().UnixNano())
	g := &gauge{Rig: r, url: strings.Replace(rig.Database, "/postgres?", "/"+name+"?", 1)}
	admin, err := pgx.Connect(ctx, rig.Database)
	r.Check(err)
	_, err = admin.Exec(ctx, `CREATE DATABASE `+name)
	r.Check(err)
	r.Check(admin.Close(ctx))
	g.db, err = pgx.Connect(ctx, g.url)
	r.Check(err)
	r.T.Cleanup(func() { _ = g.db.Close(ctx) })
	g.exec(`CREATE EXTENSION pg_stat_statements`)
	return g
}

func (g *gauge) exec(statement string) {
	_, err := g.db.Exec(g.T.Context(), statement)
	g.Check(err)
}

func (g *gauge) number(query string) (n float64) {
	g.Check(g.db.QueryRow(g.T.Context(), query).Scan(&n))
	return n
}

// stored is the size of all tables and indexes, without dead rows.
func (g *gauge) stored() float64 {
	const tables = `FROM pg_stat_user_tables`
	var list string
	g.Check(g.db.QueryRow(g.T.Context(), `SELECT string_agg(relid::regclass::text, ', ') `+tables).Scan(&list))
	g.exec(`VACUUM FULL ` + list)
	return g.number(`SELECT sum(pg_total_relation_size(relid))::float ` + tables)
}

// cost is what some work took. cpu is in seconds, of the contender with its commands, of PostgreSQL and of Temporal.
type cost struct{ seconds, cpu, databaseCPU, temporalCPU, bytes, commits, statements float64 }

func (g *gauge) counters() cost {
	return cost{
		cpu: cpu(g.pids...), databaseCPU: cpu(running[engines.Postgres].Process.Pid), temporalCPU: cpu(running[engines.Temporal].Process.Pid),
		commits:    g.number(`SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float`), // only those that write get a number
		statements: g.number(`SELECT coalesce(sum(calls), 0)::float FROM pg_stat_statements`),
	}
}

func (g *gauge) measure(work func()) cost {
	stored := g.stored()
	g.exec(`SELECT pg_stat_statements_reset()`)
	was, began := g.counters(), time.Now()
	work()
	seconds, now := time.Since(began).Seconds(), g.counters()
	if *statements {
		rows, _ := g.db.Query(g.T.Context(), `SELECT format('%6s %6s ms  %s', calls, round(total_exec_time), left(regexp_replace(query, '\s+', ' ', 'g'), 130))
			FROM pg_stat_statements ORDER BY calls DESC LIMIT 25`)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		g.Check(err)
		fmt.Println(strings.Join(lines, "\n"))
	}
	return cost{
		seconds, now.cpu - was.cpu, now.databaseCPU - was.databaseCPU, now.temporalCPU - was.temporalCPU,
		g.stored() - stored, now.commits - was.commits, now.statements - was.statements,
	}
}

// family is some processes with all their descendants.
func family(pids ...int) []int {
	for i := 0; i < len(pids); i++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[i]))
		for _, list := range lists {
			for _, child := range words(list) {
				pid, _ := strconv.Atoi(child)
				pids = append(pids[:len(pids):len(pids)], pid)
			}
		}
	}
	return pids
}

// words returns none if the process has ended.
func words(file string) []string {
	text, _ := os.ReadFile(file)
	return strings.Fields(string(text))
}

// cpu is the time that a family has used, with those of it that have ended.
func cpu(pids ...int) (seconds float64) {
	const tick, fromEnd = 0.01, 39 // the process's name, near the start, may have spaces
	for _, pid := range family(pids...) {
		if stat := words(fmt.Sprintf("/proc/%d/stat", pid)); len(stat) > fromEnd {
			for _, field := range stat[len(stat)-fromEnd:][:4] {
				ticks, _ := strconv.ParseFloat(field, 64)
				seconds += ticks * tick
			}
		}
	}
	return seconds
}

// memory is a family's in MiB, where a page that several share counts once.
func memory(pids ...int) (total float64) {
	for _, pid := range family(pids...) {
		fields := words(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		for i, field := range fields {
			if field == "Pss:" {
				kib, _ := strconv.ParseFloat(fields[i+1], 64)
				total += kib / 1024
			}
		}
	}
	return total
}
