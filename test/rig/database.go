package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Database is empty, or a PostgreSQL that takes SQLite's place. The program is then belay-cluster.
var Database = os.Getenv("BELAY_TEST_DATABASE_URL")

func edition() string {
	if Database != "" {
		return "belay-cluster"
	}
	return "belay"
}

// databaseEnv gives each rig schemas of its own, and a lease that keeps tests of crashes short.
func databaseEnv(data string) []string {
	if Database == "" {
		return nil
	}
	return []string{"BELAY_DATABASE_URL=" + Database + "&schema=" + schema(data), "BELAY_WORKER_LEASE=3s"}
}

// schema is also what storetest makes of a data folder.
func schema(data string) string { return fmt.Sprintf("t%.6x", sha256.Sum256([]byte(data))) }

// Schema names the one that stands for a database of the data folder, such as "team/accounts.db".
func (r *Rig) Schema(file string) string {
	return schema(filepath.Join(r.BelayHome, "data")) + "_" + strings.ReplaceAll(strings.TrimSuffix(file, ".db"), "/", "_")
}

// Dump returns all that such a database holds.
func (r *Rig) Dump(file string) string {
	r.T.Helper()
	if Database == "" {
		return r.Sh("cat ../belay/data/" + file + "*")
	}
	return r.Sh(fmt.Sprintf("pg_dump --schema %s '%s'", r.Schema(file), Database))
}

// SQL runs a statement in the schema that stands for a file of the data folder.
func (r *Rig) SQL(file, statement string) {
	r.T.Helper()
	if out, err := exec.Command("psql", Database, "-c", "SET search_path = "+r.Schema(file)+"; "+statement).CombinedOutput(); err != nil {
		r.T.Fatalf("%s: %v: %s", statement, err, out)
	}
}
