package browser

import (
	"cmp"
	"context"
	"errors"
	"path"
	"time"

	"github.com/belay/belay/internal/act"
)

const (
	// download stands for one that is about to begin, among the ids of what is pending.
	download      = "download"
	mostDownloads = 20
)

// chooser is a request for files.
type chooser struct {
	Mode          string
	BackendNodeID int
	session       string
}

func (d *driver) planUpload(ctx context.Context, a args) (act.Action, deed, error) {
	if len(a.Paths) == 0 {
		return act.Action{}, nil, invalid("paths names no file")
	}
	s, err := d.aim(ctx, a.Ref, act.Upload, false)
	action := d.action(act.Upload, s)
	action.Files = a.Paths
	return action, func(ctx context.Context, action act.Action) (act.Outcome, error) {
		asked, err := d.deliver(ctx, s, d.click(s, args{})...)
		if verdict := d.verdict(ctx, s, asked); err != nil || verdict == "blocked" {
			return act.Outcome{}, d.miss(ctx, spot{Refused: verdict}, err)
		}
		var c *chooser
		err = d.within(ctx, d.patience.request, func() bool { c = d.cause.chooser; return c != nil })
		switch {
		case errors.Is(err, errSilent):
			d.locked(func() { d.news.note("The element was clicked, but asked for no file, so nothing was uploaded.") })
		case err != nil:
			return act.Outcome{}, err
		case c.Mode == "selectSingle" && len(action.Files) > 1:
			return act.Outcome{}, invalid("that field takes one file")
		default:
			return d.finish(ctx, s, d.send(c.session, "DOM.setFileInputFiles", params{"files": action.Files, "backendNodeId": c.BackendNodeID}))
		}
		return d.observe(ctx, query{})
	}, err
}

func (d *driver) planDownload(ctx context.Context, a args) (act.Action, deed, error) {
	s, err := d.aim(ctx, a.Ref, act.Download, false)
	s.Download = true
	action, do := d.clicking(s, args{})
	return action, do, err
}

func (d *driver) expectDownload(t *tab) {
	if !d.cause.downloading {
		d.expect(t, download, d.patience.request, "no download has begun")
	}
}

type downloadEvent struct {
	GUID, SuggestedFilename, State, FilePath string
	ReceivedBytes, TotalBytes                float64
}

func (d *driver) downloadBegins(e downloadEvent) {
	delete(d.cause.pending, download)
	if len(d.downloads)+len(d.news.downloads) >= mostDownloads {
		d.send("", "Browser.cancelDownload", params{"guid": e.GUID})
		return
	}
	d.downloads[e.GUID], d.cause.downloading = e.SuggestedFilename, true
	if d.cause.pending != nil {
		d.cause.pending[e.GUID] = pending{until: time.Now().Add(d.patience.load), what: "still downloading: " + quoted(e.SuggestedFilename, 100)}
	}
}

func (d *driver) downloadProgresses(e downloadEvent) {
	name, ok := d.downloads[e.GUID]
	switch {
	case !ok:
		return
	case e.State == "completed":
		d.news.downloads = append(d.news.downloads, cmp.Or(e.FilePath, path.Join(d.place.Home, "downloads", name)))
	case e.State == "canceled":
		d.news.say("download failed: %s", quoted(name, 100))
	case max(e.ReceivedBytes, e.TotalBytes) > act.MaxFile:
		d.send("", "Browser.cancelDownload", params{"guid": e.GUID})
		d.news.note("A download of over %d MiB was stopped.", act.MaxFile>>20)
	default:
		return
	}
	delete(d.downloads, e.GUID)
	delete(d.cause.pending, e.GUID)
}
