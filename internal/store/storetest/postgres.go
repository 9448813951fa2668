//go:build cluster

// Package storetest gives tests a store.Site: this machine or, with the build tag
// cluster, the PostgreSQL of BELAY_TEST_DATABASE_URL. So one suite serves both.
package storetest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/cluster/postgres"
	"github.com/belay/belay/internal/cluster/s3"
	"github.com/belay/belay/internal/store"
)

// URL leads to schemas that belong to one data folder.
func URL(t testing.TB, dir string) string {
	url := os.Getenv("BELAY_TEST_DATABASE_URL")
	if url == "" {
		t.Fatal("run this through test/cluster/with-engines")
	}
	return fmt.Sprintf("%s&schema=t%.6x", url, sha256.Sum256([]byte(dir)))
}

// Site returns one for a data folder. Each stands for another process.
func Site(t testing.TB, dir string) store.Site { return site(t, dir, dir) }

// Bucket returns one for a data folder.
func Bucket(t testing.TB, dir string) blob.Bucket { return bucket(t, dir, dir) }

// Machine joins a cluster, which any text names, with a data folder of its own.
func Machine(t testing.TB, cluster, dir string) (store.Site, blob.Bucket) {
	return site(t, cluster, dir), bucket(t, cluster, dir)
}

func site(t testing.TB, cluster, dir string) store.Site {
	site, err := postgres.Open(t.Context(), postgres.Options{URL: URL(t, cluster), Data: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = site.Close() })
	return site
}

func bucket(t testing.TB, cluster, dir string) blob.Bucket {
	url := strings.Replace(os.Getenv("BELAY_TEST_BLOB_URL"), "?", fmt.Sprintf("/%.6x?", sha256.Sum256([]byte(cluster))), 1)
	b, err := s3.Open(t.Context(), url, dir)
	if err != nil {
		t.Fatalf("run this through test/cluster/with-engines: %v", err)
	}
	return b
}
