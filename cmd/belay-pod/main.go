// Belay-pod is the part of Belay that runs in a sandbox's pod. Belay's image has it.
package main

import (
	"fmt"
	"os"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
)

func main() {
	if err := pod.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
