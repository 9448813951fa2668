//go:build !cluster

// Package storetest gives tests a store.Site: this machine or, with the build tag
// cluster, the PostgreSQL of BELAY_TEST_DATABASE_URL. So one suite serves both.
package storetest

import (
	"testing"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
)

// Site returns one for a data folder. Each stands for another process.
func Site(testing.TB, string) store.Site { return store.Local{} }

// Bucket returns one for a data folder.
func Bucket(testing.TB, string) blob.Bucket { return blob.Folder{} }
