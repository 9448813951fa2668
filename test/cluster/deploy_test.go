//go:build cluster

package cluster_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

const leastValues = "image=belay.test/belay:1,sandbox.image=belay.test/sandbox:1,url=https://belay.test,temporal.address=temporal:7233,blobURL=s3://belay"

func deploy(r *rig.Rig, name string) string {
	name, err := filepath.Abs("../../deploy/" + name)
	r.Check(err)
	return name
}

func helm(r *rig.Rig, values string) string {
	return "helm template belay " + deploy(r, "chart") + " --namespace belay --set " + leastValues + values
}

func admin() string { return "kubectl --kubeconfig " + os.Getenv("BELAY_TEST_KUBERNETES") + "/admin " }

func TestTheAPIServerAcceptsTheChart(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	const more = ",ingress.enabled=true,ingress.tlsSecret=tls,config.previews.domain=previews.test,imagePullSecrets[0]=registry,sandbox.runtimeClass=other"
	// A namespace of the restricted profile warns of a Deployment whose pods it would refuse.
	said := r.Sh(helm(r, more) + " | " + admin() + "apply --dry-run=server --server-side --force-conflicts --validate=strict --warnings-as-errors --filename - 2>&1")
	rig.Contains(t, said, "deployment.apps/belay-api", "deployment.apps/belay-worker", "poddisruptionbudget.policy/belay-worker", "ingress.networking.k8s.io/belay")
	rig.Contains(t, r.Sh("! "+admin()+"run plain --image belay.test/sandbox:1 --dry-run=server 2>&1"), `violates PodSecurity "restricted`)
	for values, want := range map[string]string{",url=": "set url", ",sandbox.namespace=belay": "must not be the release's own", ",worker.slot=1": "slot"} {
		rig.Contains(t, r.Sh("! "+helm(r, values)+" 2>&1"), want)
	}
	for _, question := range []string{"create pods --namespace belay", "get secrets", "get secrets --namespace belay", "delete networkpolicies", "list nodes"} {
		rig.Equal(t, r.Sh("! "+admin()+"auth can-i --as system:serviceaccount:belay:belay 2>&- "+question), "no\n")
	}
}

// manifest has the fields of the chart's objects that the tests read.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		Groups   []struct{ Rules []struct{ Expr string } }
		Template struct {
			Spec struct {
				Containers []struct {
					Args                                        []string
					StartupProbe, LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path string } }
				}
			}
		}
	}
}

func render(r *rig.Rig, values string) map[string]manifest {
	all := map[string]manifest{}
	for document := range strings.SplitSeq(r.Sh(helm(r, values)), "\n---\n") {
		var m manifest
		text, err := yaml.YAMLToJSON([]byte(document))
		r.Check(err)
		r.Check(json.Unmarshal(text, &m))
		all[m.Kind+"/"+m.Metadata.Name] = m
	}
	return all
}

func TestTheChartsCommandsProbesAndMetricsExist(t *testing.T) {
	r := inPods(t)
	chart := render(r, ",monitoring.operator=true,sandbox.pool=0,sandbox.runtimeClass=other,sandbox.placement.nodeSelector.'kubernetes\\.io/os'=linux")
	for name, content := range chart["ConfigMap/belay-files"].Data {
		r.Write("../belay/"+name, content)
	}
	for name, value := range chart["ConfigMap/belay-env"].Data {
		if !strings.HasPrefix(name, "BELAY_TEMPORAL_") && name != "BELAY_BLOB_URL" {
			r.Env = append(r.Env, name+"="+value)
		}
	}
	var servers []*rig.Server
	for _, name := range []string{"api", "worker"} {
		c, m := chart["Deployment/belay-"+name].Spec.Template.Spec.Containers[0], r.Machine(name)
		args := slices.DeleteFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--listen=") || strings.HasPrefix(arg, "--url=") })
		s := map[string]func(...string) *rig.Server{"serve": m.Serve, "worker": m.Worker}[args[0]](args[1:]...)
		for _, path := range []string{c.StartupProbe.HTTPGet.Path, c.LivenessProbe.HTTPGet.Path, c.ReadinessProbe.HTTPGet.Path} {
			resp, err := http.Get(s.URL + path)
			r.Check(err)
			r.Check(resp.Body.Close())
			rig.Equal(t, fmt.Sprint(path, " ", resp.StatusCode, strings.Contains(resp.Header.Get("Content-Type"), "html")), path+" 200 false")
		}
		servers = append(servers, s)
	}
	r.Model.Add(bash("echo $BELAY_SANDBOXED"), say("done"))
	servers[0].Settled(start(servers[0], "go"), belay.Done)
	rig.Contains(t, r.Told(-1), "kubernetes")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	r.Check(json.Unmarshal([]byte(chart["ConfigMap/belay-dashboard"].Data["belay.json"]), &dashboard))
	rules := chart["PrometheusRule/belay"].Spec.Groups[0].Rules
	for _, p := range dashboard.Panels {
		rules = append(rules, p.Targets...)
	}
	metrics, recorded := servers[0].Call(200, "GET /metrics", nil)+servers[1].Call(200, "GET /metrics", nil), ""
	for i, rule := range rules {
		for _, m := range regexp.MustCompile(`(belay_\w+?)(_count|_bucket)?\b`).FindAllStringSubmatch(rule.Expr, -1) {
			rig.Contains(t, metrics, "# TYPE "+m[1]+" ")
		}
		for _, m := range regexp.MustCompile(`state=~?"([^"]+)"`).FindAllStringSubmatch(rule.Expr, -1) {
			for state := range strings.SplitSeq(m[1], "|") {
				rig.Contains(t, metrics, `belay_tasks{state="`+state+`"}`)
			}
		}
		recorded += fmt.Sprintf("{record: r%d, expr: %q},", i, strings.ReplaceAll(rule.Expr, "$__rate_interval", "5m"))
	}
	r.Write("queries.yaml", "groups: [{name: all, rules: ["+recorded+"]}]")
	r.Write("prometheus.yml", "rule_files: [queries.yaml, "+deploy(r, "chart/files/alerts.yaml")+"]")
	prometheus := r.StartProgram("prometheus", "--web.listen-address", "127.0.0.1:0")
	r.Until("Prometheus has read the rules", func() bool {
		said := prometheus.Output().Stderr
		return strings.Contains(said, "Server is ready") || strings.Contains(strings.ToLower(said), "level=error")
	})
	_ = prometheus.Process.Kill() // unless it has ended by itself
	rig.Contains(t, prometheus.Wait(-1).Stderr, "Server is ready")
}

func TestTheComposeFileIsSound(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"all": "BELAY_URL=https://belay.test\nBELAY_TOKEN=token\nPOSTGRES_PASSWORD=word\nDOCKER_GID=999\n", "none": ""})
	config := "docker-compose --file " + deploy(r, "compose.yaml") + " --env-file %s config 2>&1"
	rig.Contains(t, r.Sh(fmt.Sprintf(config, "all")), "PGPASSWORD: word", "POSTGRES_PASSWORD: word", "- https://belay.test")
	rig.Contains(t, r.Sh("! "+fmt.Sprintf(config, "none")), "set it in .env")
}
