package browser

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

type targetInfo struct{ TargetID, Type, URL, Title, OpenerID string }

// on decodes an event for its handler. One of another shape, from another version of Chromium, is ignored.
func on[Event any](m message, handle func(Event)) {
	var e Event
	if json.Unmarshal(m.Params, &e) == nil {
		handle(e)
	}
}

func (d *driver) handle(m message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.targetEvent(m)
	if t := d.tab(d.Sessions[m.SessionID]); t != nil {
		d.pageEvent(t, m)
		d.logEvent(t, m)
	}
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *driver) targetEvent(m message) {
	switch m.Method {
	case "Target.attachedToTarget":
		on(m, func(e struct {
			SessionID  string
			TargetInfo targetInfo
		}) {
			d.attached(m.SessionID, e.SessionID, e.TargetInfo)
		})
	case "Target.detachedFromTarget":
		on(m, func(e struct{ SessionID string }) {
			d.dropTabs(func(t *tab) bool { return t.Session == e.SessionID })
			d.dropSession(e.SessionID)
		})
	case "Target.targetInfoChanged":
		on(m, func(e struct{ TargetInfo targetInfo }) {
			if t := d.tab(e.TargetInfo.TargetID); t != nil {
				t.URL, t.Title = e.TargetInfo.URL, e.TargetInfo.Title
			}
		})
	case "Browser.downloadWillBegin":
		on(m, d.downloadBegins)
	case "Browser.downloadProgress":
		on(m, d.downloadProgresses)
	}
}

func (d *driver) pageEvent(t *tab, m message) {
	type inFrame struct{ FrameID, Disposition, Reason, URL string }
	switch m.Method {
	case "Runtime.executionContextCreated":
		on(m, func(e struct{ Context executionContext }) { d.worldCreated(m.SessionID, e.Context) })
	case "Runtime.executionContextDestroyed":
		on(m, func(e struct{ ExecutionContextUniqueID string }) {
			d.dropDocs(func(c *doc) bool { return c.World == e.ExecutionContextUniqueID })
		})
	case "Runtime.executionContextsCleared":
		d.dropDocs(func(c *doc) bool { return c.Session == m.SessionID })
	case "Inspector.targetCrashed":
		if d.dropDocs(func(c *doc) bool { return c.Session == m.SessionID }); m.SessionID == t.Session {
			t.Crashed = true
			t.stop()
		}
		d.abandon(m.SessionID)

	case "Page.frameRequestedNavigation": // which may come to nothing
		on(m, func(e inFrame) {
			if e.Disposition == "currentTab" {
				d.expect(t, e.FrameID, time.Second, "")
			}
		})
	case "Page.frameStartedLoading":
		on(m, func(e inFrame) { d.expectLoad(t, e.FrameID) })
	case "Page.domContentEventFired":
		if m.SessionID == t.Session {
			d.shorten(t.ID, d.patience.request)
		}
	case "Page.frameStoppedLoading":
		on(m, func(e inFrame) { delete(d.cause.pending, e.FrameID) })
	case "Page.frameDetached":
		on(m, func(e inFrame) {
			if t.dropTools(e.FrameID, ""); e.Reason != "swap" {
				delete(d.cause.pending, e.FrameID)
			}
		})
	case "Page.frameNavigated":
		on(m, func(e struct {
			Frame struct{ ID, URL, UnreachableURL string }
		}) {
			if t.dropTools(e.Frame.ID, ""); e.Frame.ID != t.ID {
				return
			}
			if t.URL, t.Tools = cmp.Or(e.Frame.UnreachableURL, e.Frame.URL), nil; e.Frame.UnreachableURL == "" {
				t.Failure = ""
			}
			d.committed(t)
		})
	case "Page.windowOpen":
		on(m, func(e struct {
			URL         string
			UserGesture bool
		}) {
			if e.UserGesture { // or it is blocked
				d.cause.popupLoads = strings.HasPrefix(e.URL, "http")
				d.expect(t, popup, d.patience.request, "")
			}
		})

	case "Page.javascriptDialogOpening":
		on(m, func(e dialog) { d.dialogOpens(t, m.SessionID, e) })
	case "Page.javascriptDialogClosed":
		t.resume()
	case "Page.fileChooserOpened":
		on(m, func(e chooser) { e.session, d.cause.chooser = m.SessionID, &e })
	case "Page.screencastFrame":
		on(m, func(e screencastFrame) { d.showFrame(t, e) })

	case "WebMCP.toolsAdded":
		on(m, func(e struct{ Tools []pageTool }) { t.addTools(m.SessionID, e.Tools) })
	case "WebMCP.toolsRemoved":
		on(m, func(e struct{ Tools []pageTool }) {
			for _, tool := range e.Tools {
				t.dropTools(tool.FrameID, tool.Name)
			}
		})
	case "WebMCP.toolResponded":
		on(m, func(e toolResponse) {
			d.cause.responses = append(d.cause.responses[max(0, len(d.cause.responses)-15):], e)
		})
	}
}

func autoAttach(kind string) params {
	return params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": []params{{"type": kind}}}
}

// attached readies a tab, or a frame that has a process of its own, before it runs any script.
func (d *driver) attached(parent, session string, info targetInfo) {
	owner := cmp.Or(d.Sessions[parent], info.TargetID)
	d.Sessions[session] = owner
	for _, domain := range []string{"Page", "Runtime", "Log", "Inspector", "Accessibility", "WebMCP"} {
		d.send(session, domain+".enable", nil)
	}
	d.send(session, "Network.enable", params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})
	d.send(session, "Page.setInterceptFileChooserDialog", params{"enabled": true})
	d.send(session, "Target.setAutoAttach", autoAttach("iframe"))
	d.send(session, "Emulation.setFocusEmulationEnabled", params{"enabled": true})
	if parent == "" {
		d.resize(session)
	}
	ready := d.send(session, "Page.addScriptToEvaluateOnNewDocument", params{"source": script(), "worldName": world, "runImmediately": true})
	d.send(session, "Runtime.runIfWaitingForDebugger", nil)
	if parent != "" {
		return
	}
	t := d.tab(info.TargetID)
	known := t != nil
	if !known {
		d.LastTab++
		t = &tab{ID: info.TargetID, Number: d.LastTab, halt: make(chan struct{}), opener: info.OpenerID}
		d.Tabs = append(d.Tabs, t)
	}
	if t.Session, t.URL, t.Title, t.ready = session, info.URL, info.Title, ready; !known {
		d.opened(t)
	}
}

func (d *driver) dropSession(session string) {
	delete(d.Sessions, session)
	d.dropDocs(func(c *doc) bool { return c.Session == session })
	d.abandon(session)
}

func (d *driver) tab(id string) *tab {
	if i := slices.IndexFunc(d.Tabs, func(t *tab) bool { return t.ID == id }); i >= 0 {
		return d.Tabs[i]
	}
	return nil
}

func (t *tab) halted() bool { return closed(t.halt) }

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (t *tab) stop() {
	if !t.halted() {
		close(t.halt)
	}
}

// resume notes that a dialog has been answered.
func (t *tab) resume() {
	if t.Dialog != nil && !t.Crashed {
		t.halt = make(chan struct{})
	}
	t.Dialog = nil
}
