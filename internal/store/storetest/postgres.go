//go:build cluster

// Package storetest gives tests a store.Site: this machine or, with the build tag
// cluster, the PostgreSQL of BELAY_TEST_DATABASE_URL. So one suite serves both.
package storetest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/belay/belay/internal/cluster/postgres"
	"github.com/belay/belay/internal/store"
)

// URL leads to schemas that belong to one data folder.
func URL(t testing.TB, dir string) string {
	url := os.Getenv("BELAY_TEST_DATABASE_URL")
	if url == "" {
		t.Fatal("run this through test/cluster/with-postgres")
	}
	return fmt.Sprintf("%s&schema=t%.6x", url, sha256.Sum256([]byte(dir)))
}

// Site returns one for a data folder. Each stands for another process.
func Site(t testing.TB, dir string) store.Site {
	site, err := postgres.Open(t.Context(), postgres.Options{URL: URL(t, dir), Data: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = site.Close() })
	return site
}
