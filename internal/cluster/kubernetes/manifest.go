package kubernetes

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

const guestContainer, keeperContainer = "guest", "keeper"

var errNoImage = errors.New("the kubernetes sandbox has no default image; name one that the nodes can pull, with --image or BELAY_IMAGE")

// limitsOf fills in the defaults, which cannot go by a node that is not chosen yet: 2 GiB and two cores.
func limitsOf(spec sandbox.Spec) guest.Limits { return spec.Limits.On(4<<30, 2) }

// shape is all that is fixed when a pod is made: its PodSpec.
type shape object

func (s shape) name() string {
	text, _ := json.Marshal(s) // it cannot fail on these
	return sandbox.Digest(string(text))
}

// shape meets the restricted Pod Security Standard.
func (b *Backend) shape(spec sandbox.Spec) shape {
	limits := limitsOf(spec)
	at := func(volume, folder, target string, readOnly bool) object {
		return object{"name": volume, "subPath": folder, "mountPath": target, "readOnly": readOnly}
	}
	mounts := []object{
		at("program", "", contained.Private, true), at("calls", "", path.Dir(sandbox.Socket), false), at("shm", "", "/dev/shm", false),
		at("store", "shown", contained.Shown, true), at("store", "shown/"+contained.SkillsName, sandbox.Skills, true),
	}
	for _, target := range slices.Sorted(maps.Keys(pod.Folders())) {
		mounts = append(mounts, at("store", pod.Folders()[target], target, false))
	}
	scratch := func(name, medium string, size int64) object {
		return object{"name": name, "emptyDir": object{"medium": medium, "sizeLimit": fmt.Sprint(size)}}
	}
	volumes := []object{
		scratch("program", "", 64<<20), scratch("calls", "Memory", 64<<10), scratch("shm", "Memory", limits.ShmCap()),
		scratch("store", "", 2*limits.Disk+10<<30), // past this the pod is evicted; the project's own files count too
	}
	for i, v := range b.shared(spec) {
		if mounts = append(mounts, at("volumes", b.volumeFolder(v), path.Join(guest.Volumes, v.Name), false)); i == 0 {
			volumes = append(volumes, object{"name": "volumes", "persistentVolumeClaim": object{"claimName": b.claim}})
		}
	}

	const helperMemory = 128 << 20
	store, rest := at("store", "", pod.Store, false), b.keep.String()
	install := container("install", b.image, []string{pod.Source, pod.Install}, 1, helperMemory, store, at("program", "", contained.Private, false))
	keeper := container(keeperContainer, b.image, []string{pod.Source, pod.Keep}, 1, helperMemory, store)
	commands := container(guestContainer, spec.Image, []string{pod.Program, pod.Serve, rest, string(b.network)}, limits.CPUs, limits.MemoryCap(), mounts...)
	commands["terminationMessagePath"] = pod.Will

	s := shape{
		"initContainers": []object{install}, "containers": []object{commands, keeper}, "volumes": volumes,
		"restartPolicy": "OnFailure", "terminationGracePeriodSeconds": 1, "hostname": "localhost",
		"automountServiceAccountToken": false, "enableServiceLinks": false,
		"dnsPolicy": "None", "dnsConfig": object{"nameservers": []string{"127.0.0.1"}}, // the proxy looks names up
		"securityContext": object{
			"runAsNonRoot": true, "runAsUser": contained.User, "runAsGroup": contained.User, "seccompProfile": object{"type": "RuntimeDefault"},
			"sysctls": []object{{"name": "net.ipv4.ip_unprivileged_port_start", "value": "0"}},
		},
	}
	if maps.Copy(s, b.placement); spec.Runtime != "" {
		s["runtimeClassName"] = spec.Runtime
	}
	return s
}

// shared lists the volumes that a pod mounts. Without a claim, each is just a folder of the task's home.
func (b *Backend) shared(spec sandbox.Spec) []sandbox.Volume {
	if b.claim == "" {
		return nil
	}
	return spec.Volumes
}

// container asks for an eighth of its memory and a twentieth of its processors, as most of a task's time is the model's.
func container(name, image string, command []string, cpus float64, memory int64, mounts ...object) object {
	amounts := func(cpus float64, memory int64) object {
		return object{"cpu": fmt.Sprint(max(int(cpus*1000), 10), "m"), "memory": fmt.Sprint(memory)}
	}
	return object{
		"name": name, "image": image, "command": command, "workingDir": "/", "volumeMounts": mounts, "terminationMessagePolicy": "FallbackToLogsOnError",
		"resources":       object{"limits": amounts(cpus, memory), "requests": amounts(cpus/20, memory/8)},
		"securityContext": object{"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": object{"drop": []string{"ALL"}}},
	}
}

func (b *Backend) manifest(s shape, labels object) (name string, manifest object) {
	name = "belay-" + strings.ToLower(rand.Text()[:16])
	all := object{homeLabel: b.home, shapeLabel: s.name()}
	maps.Copy(all, labels)
	return name, object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": name, "labels": all}, "spec": s}
}
