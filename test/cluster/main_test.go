//go:build cluster

// Package cluster_test runs belay-cluster on machines that share no disk.
package cluster_test

import (
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var bash, say = rig.Bash, modeltest.Say
