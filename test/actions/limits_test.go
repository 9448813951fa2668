//go:build actions

package actions_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestEachListOfLimitsHolds(t *testing.T) {
	// The project is not trusted. It takes hovering away, and cannot add a domain.
	s := newShop(t, map[string]string{".belay/config.yaml": "only: [kind:open, kind:type, kind:click, domain:site.onion, 'domain:*.site.onion']\nallow: [action:send]\n"})
	s.Settings("only: [domain:site.onion]\nallow: ['host:*']\ndeny: [action:send]\n")
	s.Model.Add(open("/order"),
		at("Määrä", "type", "text", "2"), at("Viesti", "type", "text", "no"), at("Tilaa", "hover"), at("Elsewhere", "click"), at("Tilaa", "click"),
		open("file:///etc/passwd"), open("/guests"), rig.Deferred("browser/allow", "hosts", []string{"cdn.site.onion"}),
		rig.Tool("delegate", "task", "look"), open("https://other.site.onion/"), done, done)
	s.run(0, "--only", "field:määrä")
	rig.Lacks(t, s.Told(2), "error_code")
	for i, want := range []string{"fields that are allowed", "kinds of action", "domains that are allowed", "denied by the rule action:send", "http", "denied: cdn.site.onion", "domains that are allowed"} {
		rig.Contains(t, s.Told(3+i), want)
	}
	rig.Contains(t, s.Told(-2), "domains that are allowed")
	rig.Lacks(t, s.site.Targets(), "cdn", "other")
	rig.Equal(t, s.outcomes(), "open done, type done, open done")
}

func TestWrongLimitsMakeNoTask(t *testing.T) {
	s := newShop(t, nil)
	rig.Contains(t, s.run(2, "--only", "example.org").Stderr, "write domain:NAME")
	rig.Contains(t, s.run(2, "--allow", "action:click").Stderr, "action:send@example.org")
	rig.Contains(t, s.run(2, "--profile", "../x").Stderr, "belay profiles")
	s.Settings("only:\n  - region:0 0 800 600\n")
	rig.Contains(t, s.run(2).Stderr, "config.yaml", "from 0 to 1")
}

func TestTheBrowserHasASandboxOfItsOwn(t *testing.T) {
	s := newShop(t, map[string]string{"index.html": "<form method=post><input name=a aria-label=Mine><button>Delete</button></form>", "in-the-project": ""})
	set := s.Command(rig.Program, "secret", "set", "TOKEN", "--host", "site.onion", "--no-keyring")
	set.Stdin = strings.NewReader("the-real-value")
	s.Check(set.Start())
	set.Wait(0)
	var placeholder string
	s.Model.Add(rig.Tool("find_tools", "query", "open a web page in the browser"),
		rig.Meanwhile(func() { rig.Equal(t, s.Sh("ls ../belay/data/tasks/*/ | grep -c browser || true"), "0\n") },
			rig.Bash("busybox httpd -p 8000; echo token=$TOKEN")),
		func(req modeltest.Request) modeltest.Answer {
			placeholder = regexp.MustCompile(`token=(\S+)`).FindStringSubmatch(req.Last())[1]
			return open("http://localhost:8000/")(req)
		},
		at("Delete", "click"), // its own server asks nobody
		func(req modeltest.Request) modeltest.Answer { return open("/enter?token=" + placeholder)(req) },
		rig.Bash(fmt.Sprintf(`echo "found: $(find ~ /tmp /mnt /var/tmp %s -name Cookies 2>/dev/null | wc -l) $(cat /proc/*/comm | grep -c chrom)"`, s.BelayHome)),
		done)
	s.run(0)
	rig.Contains(t, s.Told(1), "browser/open")
	rig.Contains(t, s.Told(3), "Mine")
	rig.Contains(t, s.got("/enter"), "token=the-real-value")
	rig.Contains(t, s.Told(-1), "found: 0 0")
	rig.Equal(t, s.outcomes(), "open done, click done, open done")
	rig.Equal(t, s.Sh("find ../belay/data/tasks/*/browser -name in-the-project"), "")
	rig.Lacks(t, s.Belay(0, "log", "last", "--json").Stdout, "the-real-value")

	if rig.Engine == "" {
		rig.Contains(t, s.Sh("find ../belay -name Cookies"), "/browser/native/home/profile/")
	}
	s.Belay(0, "rm", "last", "--force")
	if rig.Equal(t, s.Sh("find ../belay -name Cookies"), ""); rig.Engine != "" {
		rig.Equal(t, len(s.Docker("volume ls")), 0)
	}
}

func TestWithNoSandboxDeedsStillAsk(t *testing.T) {
	s := newShop(t, nil)
	local := httptest.NewServer(s)
	defer local.Close()
	_, port, _ := net.SplitHostPort(local.Listener.Addr().String())
	s.Model.Add(open(local.URL+"/files"), at("Report", "click"), open(local.URL+"/order"), at("Tilaa", "click"), done)
	s.run(3, "--sandbox", "none", "--forward", port, "--only", "kind:open", "--only", "kind:click")
	rig.Contains(t, s.Told(2), "download is not among the kinds")
	s.Belay(0, "approve", "last")
	s.Belay(0, "resume", "last")
	rig.Contains(t, s.got("POST"), "/ordered")
	rig.Equal(t, s.browsers(), 0)
}

func TestTheBrowserIsHeldToTheLimitOnMemory(t *testing.T) {
	s := newShop(t, nil)
	s.Model.Add(open("/hog"), rig.Deferred("browser/view"), open("/guests"), done)
	s.run(0, "--memory", "1GiB")
	if heard := s.Told(1) + s.Told(2); !strings.Contains(heard, "limit on memory") && !strings.Contains(heard, "crashed") { // the kernel may pick just the tab
		t.Errorf("the model heard %s", heard)
	}
	rig.Contains(t, s.Told(3), "Guests")
}
