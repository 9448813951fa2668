package server

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/belay/belay"
)

// viewPrefix is where outputs are shown in place, each task's under the secret of a pass.
const viewPrefix = "/view/"

func (s *Server) outputRoutes() {
	route(s, ScopeRead, "GET /tasks/{id}/outputs", "listOutputs", "The task's deliverables outside the project", s.listOutputs)
	rawRoute(s, ScopeRead, "GET /tasks/{id}/outputs/content", "getOutput", "Download an output, or a range of it", getOutput, producesFile)
}

// ShownOutput is one of a task's outputs.
type ShownOutput struct {
	Name      belay.Path `json:"name"`
	Size      int64      `json:"size"`
	Digest    string     `json:"digest"`
	MediaType string     `json:"media_type"`
	URL       string     `json:"url" doc:"A path on this server that shows it in place, to anyone who has that, until the caller's session or token ends."`
}

// OutputList has them all.
type OutputList struct {
	Outputs []ShownOutput `json:"outputs" nullable:"false"`
}

func (s *Server) listOutputs(ctx context.Context, c *Caller, in *TaskID) (OutputList, error) {
	list := OutputList{[]ShownOutput{}}
	of, err := s.sightOf(exchangeOf(ctx).r, c, in.ID)
	if err != nil {
		return list, err
	}
	outputs, err := c.Client.Outputs(ctx, of.task)
	var secret string
	if len(outputs) > 0 && err == nil {
		secret, err = s.issuePass(ctx, of)
	}
	for _, o := range outputs {
		address := url.URL{Path: viewPrefix + secret + "/" + string(o.Name)}
		list.Outputs = append(list.Outputs, ShownOutput{o.Name, o.Size, o.Blob, mediaTypeOf(o.Name), address.EscapedPath()})
	}
	return list, err
}

func getOutput(w http.ResponseWriter, r *http.Request, c *Caller, in *FileName) error {
	return sendOutput(w, r, c.Client, in.ID, in.Path, "attachment")
}

func sendOutput(w http.ResponseWriter, r *http.Request, c *belay.Local, id string, name belay.Path, disposition string) error {
	content, o, err := c.OpenOutput(r.Context(), id, name)
	if err == nil {
		w.Header().Set("ETag", `"`+o.Blob+`"`)
		sendFile(w, r, name, content, disposition)
	}
	return err
}

// showOutput serves a page into an origin that is nobody's, so it has no cookies and the API
// refuses it. It may load the task's other outputs and nothing else, as the task had no network.
func (s *Server) showOutput(w http.ResponseWriter, r *http.Request) error {
	secret, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, viewPrefix), "/")
	p := s.usePass(r.Context(), secret, "", false)
	if p == nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return refuse(http.StatusNotFound, "expired", "this address has expired; open the output from its task again")
	}
	if dest := r.Header.Get("Sec-Fetch-Dest"); r.Header.Get("Sec-Fetch-Site") == "same-origin" && (dest == "script" || strings.HasSuffix(dest, "worker")) {
		return refuse(http.StatusForbidden, "origin", "the workbench runs no output as a script")
	}
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	policy := "frame-ancestors 'self'"
	if mediaTypeOf(belay.Path(name)) != pdf { // which browsers do not show in a sandbox, and give no origin's rights anyway
		policy = fmt.Sprintf("sandbox allow-scripts allow-modals allow-downloads; default-src %s 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'none'; frame-ancestors %s",
			p.workbench+viewPrefix+secret+"/", p.workbench)
	}
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("Cross-Origin-Resource-Policy", "cross-origin") // to such a page, its own scripts and data are another's
	h.Set("Access-Control-Allow-Origin", "*")
	r, end := within(r, p.until)
	defer end()
	return sendOutput(w, r, p.home.Client(), p.task, belay.Path(name), "inline")
}
