//go:build cluster

// Package cluster_test runs belay-cluster on machines that share no disk.
package cluster_test

import (
	"log"
	"os"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/cluster/engines"
	"github.com/belay/belay/test/rig"
)

// running are this package's own, so that a test that runs alone may restart them.
var running engines.Set

func TestMain(m *testing.M) {
	var err error
	if running, err = engines.Open(engines.Postgres, engines.Temporal, engines.S3); err != nil {
		log.Fatal(err)
	}
	defer running.Close()
	rig.Database = os.Getenv("BELAY_TEST_DATABASE_URL")
	rig.Main(m)
}

var bash, say = rig.Bash, modeltest.Say
