package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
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
func databaseEnv(dir string) []string {
	if Database == "" {
		return nil
	}
	return []string{fmt.Sprintf("BELAY_DATABASE_URL=%s&schema=t%.6x", Database, sha256.Sum256([]byte(dir))), "BELAY_WORKER_LEASE=3s"}
}
