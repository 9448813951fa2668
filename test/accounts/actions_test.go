//go:build actions

package accounts

import (
	"io"
	"net/http"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestThePolicyLimitsActions(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	site := r.Internet(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "A page of the site.") }))
	m := newTeam(r, "")
	m.owner.Call(422, "PUT /admin/policy", object{"only": []string{"site.onion"}})
	m.owner.Call(200, "PUT /admin/policy", object{"only": []string{"domain:site.onion"}})
	ada, bob := m.invite("Ada"), m.invite("Bob")
	ada.Call(403, "POST /tasks", object{"prompt": "go", "allow": []string{"window:Terminal"}})

	r.Model.Add(rig.Deferred("browser/open", "url", "https://barred.site.onion/"), rig.Deferred("browser/open", "url", "https://site.onion/"), modeltest.Say("Done."))
	id := run(ada.Server, belay.Done, object{"prompt": "go", "allow": []string{"host:*"}, "only": []string{"domain:*"}}).ID
	rig.Contains(t, r.Told(1), "not among the domains")
	rig.Contains(t, r.Told(2), "A page of the site.")
	rig.Lacks(t, site.Targets(), "barred")

	picture := rig.JSON[struct{ Actions []belay.ActionReceipt }](ada.Server, 200, "GET /tasks/"+id+"/actions", nil).Actions[0].Picture.Blob
	ada.Call(200, "GET /tasks/"+id+"/screenshots/"+picture, nil)
	for _, route := range []string{"/actions", "/screenshots/" + picture, "/screen"} {
		bob.Call(404, "GET /tasks/"+id+route, nil)
	}
	m.as(tokenOf(ada.Server, "read").Secret).Call(403, "GET /tasks/"+id+"/screen", nil)
}
