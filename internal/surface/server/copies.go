package server

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"

	"github.com/belay/belay"
)

const (
	// maxCopies bounds all of a user's copies.
	maxCopies = 20 << 30
	// mirrorType is that of a survey and of the differences to one, as docs/remote.md describes them.
	mirrorType = "application/vnd.belay.mirror+gzip"
)

func (s *Server) copyRoutes() {
	rawRoute(s, ScopeWrite, "GET /copies/{key}/{name}/{part}", "surveyCopy", "What the server holds of a folder on the caller's machine", surveyCopy, produces(mirrorType, nil))
	route(s, ScopeWrite, "PATCH /copies/{key}/{name}/{part}", "updateCopy", "Bring that copy up to date, by the differences", s.updateCopy, consumes(mirrorType),
		explained("The copy is made if need be, and is deleted with the last task that works in it."))
	route(s, ScopeWrite, "POST /tasks/{id}/offers", "makeOffer", "Plan an apply or an unapply on a copy, for the caller's machine to carry out", makeOffer,
		explained("It checks and fails as an apply does. Only the newest offer of a task stands."))
	rawRoute(s, ScopeWrite, "GET /tasks/{id}/offers/{key}", "getOffer", "An offer's new files, each under its digest", func(w http.ResponseWriter, r *http.Request, c *Caller, in *OfferKey) error {
		return zipped(w, "application/x-tar+gzip", func(to io.Writer) error { return c.Client.Offered(r.Context(), in.ID, in.Key, to) })
	}, produces("application/x-tar+gzip", nil))
	route(s, ScopeWrite, "PUT /tasks/{id}/offers/{key}", "recordOffer", "Say that an offer has been carried out", func(ctx context.Context, c *Caller, in *struct {
		OfferKey
		Body OfferEnd
	}) (none, error) {
		return none{}, c.Client.Record(context.WithoutCancel(ctx), in.ID, in.Key, in.Body.Commit)
	}, explained("It may be repeated. After the problem code stale, the caller has to take its changes back."))
}

// CopyName is the parameters of a route about one part of a copy.
type CopyName struct {
	Key  string         `path:"key" doc:"16 hexadecimal digits, which the caller makes up for the folder."`
	Name string         `path:"name" doc:"The folder's name."`
	Part belay.CopyPart `path:"part" enum:"files,history"`
}

// zipped answers with what write gives, compressed.
func zipped(w http.ResponseWriter, mediaType string, write func(io.Writer) error) error {
	return whole(w, mediaType, func(body *begun) error {
		zip, _ := gzip.NewWriterLevel(body, gzip.BestSpeed) // a valid level
		if err := write(zip); err != nil {
			return err
		}
		return zip.Close()
	})
}

func surveyCopy(w http.ResponseWriter, r *http.Request, c *Caller, in *CopyName) error {
	return zipped(w, mirrorType, func(to io.Writer) error { return c.Client.SurveyCopy(r.Context(), in.Key, in.Name, in.Part, to) })
}

// Copied says where a copy lies.
type Copied struct {
	Dir belay.Path `json:"dir" doc:"The dir for tasks to work in."`
}

func (s *Server) updateCopy(ctx context.Context, c *Caller, in *CopyName) (copied Copied, err error) {
	differences, err := gzip.NewReader(exchangeOf(ctx).r.Body)
	if err != nil {
		return copied, invalid("the body is no %s", mirrorType)
	}
	limit := int64(maxCopies)
	if quota := c.member.Quota.Disk; quota > 0 { // with no room left, a copy may still change without growing, as for an apply
		limit = min(limit, c.Client.CopiesSize()+max(0, quota-s.diskUsed(ctx, c.member)))
	}
	copied.Dir, err = c.Client.UpdateCopy(ctx, in.Key, in.Name, in.Part, differences, limit)
	return copied, err
}

// OfferKey is the parameters of a route about one offer.
type OfferKey struct {
	TaskID
	Key string `path:"key" maxLength:"64"`
}

// OfferWish asks for an offer. Committing is left to the caller.
type OfferWish struct {
	belay.ApplyOptions
	Undo bool `json:"undo,omitempty" doc:"Take the last apply back out."`
}

func makeOffer(ctx context.Context, c *Caller, in *struct {
	TaskID
	Body OfferWish
}) (belay.Offer, error) {
	offer, err := c.Client.Offer(ctx, in.ID, in.Body.ApplyOptions, in.Body.Undo)
	_, err = delivered(offer.Delivery, err)
	return offer, err
}

// OfferEnd is how an offer was carried out.
type OfferEnd struct {
	Commit *belay.Commit `json:"commit,omitempty"`
}
