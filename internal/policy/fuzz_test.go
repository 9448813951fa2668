package policy

import "testing"

func FuzzRule(f *testing.F) {
	for _, rule := range []string{"host:*.example.org:443", "host:10.0.0.0/8", "tool:github/*", `tool:"a b"`, "action:send", "window:Mail*", "registries"} {
		f.Add(rule, "github/get")
	}
	f.Fuzz(func(t *testing.T, rule, name string) {
		tool := Action{Kind: Tool, Subject: name, Risky: true}
		host, _ := HostAction("a.example.org", 443)
		for _, a := range []Action{tool, host} {
			_, allows := Policy{Allow: []string{rule}}.Decide(a)
			if both, _ := (Policy{Allow: []string{rule}, Deny: []string{rule}}).Decide(a); allows != "" && (Check(rule) != nil || both != Deny) {
				t.Fatalf("it allows %+v, though it is malformed or denied", a)
			}
		}
		if own := tool.Rule(); len(own) <= maxRule {
			if verdict, _ := (Policy{Allow: []string{own}}).Decide(tool); verdict != Allow {
				t.Fatalf("%q does not allow its own tool", own)
			} else if verdict, _ := (Policy{Allow: []string{own}}).Decide(Action{Kind: Tool, Subject: name + "x", Risky: true}); verdict == Allow {
				t.Fatalf("%q allows another tool", own)
			}
		}
	})
}
