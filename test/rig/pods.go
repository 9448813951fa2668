package rig

import (
	"os"
	"strings"

	"github.com/belay/belay/internal/sandbox"
)

// InPods lets the rig's processes make pods in the cluster of test/cluster/with-kubernetes, with the chart's role.
// With usual set, that is the sandbox of each task that names no other. Call it before Machine.
func (r *Rig) InPods(usual bool) {
	r.Env = append(r.Env, "KUBECONFIG="+os.Getenv("BELAY_TEST_KUBECONFIG"), "BELAY_KUBERNETES_NAMESPACE=belay-sandboxes",
		"BELAY_KUBERNETES_IMAGE=belay.test/belay:1", "BELAY_IMAGE=belay.test/sandbox:1")
	if usual {
		r.Env = append(r.Env, "BELAY_SANDBOX=kubernetes")
	}
}

// Kubectl runs that as the cluster's administrator, on the rig's own pods, as in "get", or "delete --wait=false".
// Selectors narrow them down: "belay/sandbox" to those of tasks, and "!belay/sandbox" to the pool. It returns their names.
func (r *Rig) Kubectl(verb string, selectors ...string) []string {
	r.T.Helper()
	selector := strings.Join(append(selectors, "belay/home="+sandbox.Digest(r.BelayHome+"/data")), ",")
	return strings.Fields(r.Sh("kubectl --kubeconfig " + os.Getenv("BELAY_TEST_KUBERNETES") + "/admin " + verb + " pods --output name --selector '" + selector + "'"))
}
