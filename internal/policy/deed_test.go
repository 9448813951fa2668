package policy

import "testing"

func TestRulesForDeeds(t *testing.T) {
	send := DeedAction(Send, "mail.example.org:443")
	for rule, want := range map[string]bool{
		send.Rule(): true, "action:send": true, "action:*": true, "action:*@*.example.org": true,
		"action:pay": false, "action:send@example.org": false, "action:send@mail.example.org:80": false, "host:*": false, "tool:*": false, "window:Mail": false,
	} {
		if verdict, _ := (Policy{Allow: []string{rule}}).Decide(send); Check(rule) != nil || (verdict == Allow) != want {
			t.Errorf("%s: %s, %v", rule, verdict, Check(rule))
		}
	}
	if verdict, _ := (Policy{Deny: []string{"action:delete@desktop"}}).Decide(DeedAction(Delete, "desktop")); verdict != Deny {
		t.Error("a place with no port is not covered")
	}
	for _, rule := range []string{"action:", "action:click", "action:send@", "window:", "window:*"} {
		if Check(rule) == nil {
			t.Errorf("%s was accepted", rule)
		}
	}
}
