// Belay-cluster is Belay with the back ends that many machines can share.
package main

import (
	"os"

	"github.com/belay/belay/internal/cluster"
	"github.com/belay/belay/internal/surface/cli"
)

func main() {
	os.Exit(cli.MainWith(cli.Edition{Name: "belay-cluster", Works: true, Join: cluster.Join}))
}
