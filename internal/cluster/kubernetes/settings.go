package kubernetes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
)

// NamespaceVariable names the namespace of the sandboxes, and turns the back end on.
const NamespaceVariable = "BELAY_KUBERNETES_NAMESPACE"

// settings are the operator's, from the environment. No task or user has a say in them.
type settings struct {
	namespace string
	// image is Belay's own, and claim the PersistentVolumeClaim that holds named volumes, if any.
	image, claim string
	// keep is how long a pod waits for its next guest.
	keep      time.Duration
	network   pod.Network
	placement object
}

func readSettings(getenv func(string) string) (s settings, err error) {
	s = settings{
		namespace: getenv(NamespaceVariable), image: getenv("BELAY_KUBERNETES_IMAGE"), claim: getenv("BELAY_KUBERNETES_VOLUMES"),
		network: cmp.Or(pod.Network(getenv("BELAY_KUBERNETES_NETWORK")), pod.Fence),
	}
	s.keep, _ = time.ParseDuration(cmp.Or(getenv("BELAY_KUBERNETES_KEEP"), "30m")) // a wrong one is 0
	switch {
	case strings.Trim(s.namespace, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return s, fmt.Errorf("%s has to be of small letters, digits and -", NamespaceVariable)
	case s.image == "":
		return s, errors.New("set BELAY_KUBERNETES_IMAGE to the image of this version of Belay, which brings the guest into each pod")
	case s.keep < time.Second:
		return s, errors.New("BELAY_KUBERNETES_KEEP has to be a second or more, as in 30m")
	case s.network != pod.Fence && s.network != pod.Policy:
		return s, fmt.Errorf("BELAY_KUBERNETES_NETWORK has to be %s or %s", pod.Fence, pod.Policy)
	}
	if err := json.Unmarshal([]byte(cmp.Or(getenv("BELAY_KUBERNETES_PLACEMENT"), "{}")), &s.placement); err != nil {
		return s, fmt.Errorf(`BELAY_KUBERNETES_PLACEMENT has to be JSON, as in {"nodeSelector": {"pool": "sandboxes"}}: %w`, err)
	}
	known := []string{"affinity", "imagePullSecrets", "nodeSelector", "priorityClassName", "tolerations"}
	for field := range s.placement {
		if !slices.Contains(known, field) {
			return s, fmt.Errorf("BELAY_KUBERNETES_PLACEMENT cannot set %q, only %s", field, strings.Join(known, ", "))
		}
	}
	return s, nil
}
