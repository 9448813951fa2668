package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// world names the isolated world that the script runs in.
const world = "belay"

//go:embed script
var scripts embed.FS

func script() string {
	var source strings.Builder
	source.WriteString("if (!Object.hasOwn(globalThis, 'belay')) globalThis.belay = (() => {\n")
	for _, name := range []string{"dom", "private", "element", "look", "aim", "work"} {
		data, _ := fs.ReadFile(scripts, "script/"+name+".js") // embedded
		source.Write(data)
	}
	return source.String() + "})()"
}

// doc is a document in a frame, with the script running in it.
type doc struct {
	Frame, Session string
	// World and Context both name the script's execution context. Only World is never used again.
	World   string
	Context int
	// Parent is the frame around it, whose script knows it by Slot.
	Parent string
	Slot   int
	// Shown is set if it was in the last view.
	Shown bool
	// Named is the last of its own numbers for elements that Spans has a ref for.
	Named int
	Spans []span
}

// span gives refs to a run of a document's own numbers.
type span struct{ Ref, Own, Count int }

// ref returns the ref for one of the script's numbers.
func (c *doc) ref(own int) int {
	i, found := slices.BinarySearchFunc(c.Spans, own, func(s span, own int) int { return s.Own - own })
	if !found {
		i--
	}
	return c.Spans[i].Ref + own - c.Spans[i].Own
}

// own is the reverse of ref. It is 0 for a ref of another document.
func (c *doc) own(ref int) int {
	for _, s := range c.Spans {
		if s.Ref <= ref && ref < s.Ref+s.Count {
			return s.Own + ref - s.Ref
		}
	}
	return 0
}

type executionContext struct {
	ID             int
	Name, UniqueID string
	AuxData        struct{ FrameID string }
}

func (d *driver) worldCreated(session string, c executionContext) {
	frame := c.AuxData.FrameID
	if now := d.Docs[frame]; c.Name != world || now != nil && d.earlier[now.World] != nil && now.Session == session {
		return // the last driver's world has the refs, and a second one in that document is of no use
	}
	made := doc{Frame: frame, World: c.UniqueID, Context: c.ID}
	if known := d.earlier[c.UniqueID]; known != nil {
		made = *known
	}
	made.Session = session
	d.Docs[frame] = &made
}

func (d *driver) dropDocs(which func(*doc) bool) {
	maps.DeleteFunc(d.Docs, func(_ string, c *doc) bool { return which(c) })
}

// errMoved says that a document has gone, as its frame was removed or has navigated.
var errMoved = errors.New("the page has moved on")

// top returns a tab's own document, once it has one.
func (d *driver) top(ctx context.Context, t *tab) (c *doc, err error) {
	var halted bool
	if t.ready != nil {
		if err := d.await(ctx, t, t.ready, d.patience.answer, nil); err != nil && !refused(err) {
			return nil, err
		}
	}
	err = d.within(ctx, d.patience.answer, func() bool {
		c, halted = d.Docs[t.ID], t.halted()
		return c != nil || halted
	})
	if halted {
		return nil, errHalted
	}
	return c, err
}

func refused(err error) bool {
	_, ok := errors.AsType[*protocolError](err)
	return ok
}

// node is what Chromium says of an element that the script has attached to a result.
type node struct {
	FrameID    string
	ShadowRoot *struct {
		Value struct {
			BackendNodeID int
			Mode          string
		}
	}
}

// inner is how the script tells of a frame, and where that frame's pixels lie among its own.
type inner struct {
	Slot, Node       int
	Left, Top, Scale float64
}

// run calls one of the script's functions.
func (d *driver) run(ctx context.Context, t *tab, c *doc, function string, args params, result any) ([]node, error) {
	return d.collect(ctx, t, c, d.call(c, function, args), result)
}

// call is the first half of run.
func (d *driver) call(c *doc, function string, args params) *reply {
	encoded, _ := json.Marshal(args) // from JSON, or constants
	return d.send(c.Session, "Runtime.evaluate", params{
		"expression": fmt.Sprintf("belay.run(%q, %s)", function, encoded), "uniqueContextId": c.World, "awaitPromise": true, "silent": true,
		"objectGroup": world, "serializationOptions": params{"serialization": "deep", "maxDepth": 2},
	})
}

func (d *driver) collect(ctx context.Context, t *tab, c *doc, r *reply, result any) (nodes []node, err error) {
	limit := d.patience.answer
	if c.Session != t.Session {
		limit /= 2 // another site's frame must not hold up the page for long
	}
	var answer struct {
		Result struct {
			DeepSerializedValue struct {
				Value []struct{ Value json.RawMessage }
			}
		}
		ExceptionDetails json.RawMessage
	}
	err = d.await(ctx, t, r, limit, &answer)
	values := answer.Result.DeepSerializedValue.Value
	switch {
	case refused(err):
		return nil, fmt.Errorf("%w: %w", errMoved, err)
	case err != nil:
		return nil, err
	case answer.ExceptionDetails != nil || len(values) == 0:
		return nil, fmt.Errorf("the script has failed in the page: %s", clip(string(answer.ExceptionDetails), 600))
	}
	nodes = make([]node, len(values)-1)
	for i := range nodes {
		_ = json.Unmarshal(values[i+1].Value, &nodes[i]) // one that is there twice has no value the second time
	}
	if len(nodes) > 0 { // or they could never be collected
		d.send(c.Session, "Runtime.releaseObjectGroup", params{"objectGroup": world})
	}
	var text string
	if err = json.Unmarshal(values[0].Value, &text); err != nil || result == nil {
		return nodes, err
	}
	return nodes, json.Unmarshal([]byte(text), result)
}

// pierce runs a function again for as long as it meets closed shadow roots, having handed those to the script.
func (d *driver) pierce(ctx context.Context, t *tab, c *doc, call func() ([]node, error)) ([]node, error) {
	const deepest = 8
	for depth := 0; ; depth++ {
		nodes, err := call()
		var roots []*reply
		for _, n := range nodes {
			if n.ShadowRoot != nil && n.ShadowRoot.Value.Mode == "closed" {
				roots = append(roots, d.send(c.Session, "DOM.resolveNode", params{"backendNodeId": n.ShadowRoot.Value.BackendNodeID, "executionContextId": c.Context}))
			}
		}
		if len(roots) == 0 || depth == deepest {
			return nodes, err
		}
		for _, r := range roots {
			var root struct{ Object struct{ ObjectID string } }
			if d.await(ctx, t, r, d.patience.answer, &root) == nil {
				d.send(c.Session, "Runtime.callFunctionOn", params{"objectId": root.Object.ObjectID, "functionDeclaration": "function() { belay.adopt(this) }"})
			}
		}
	}
}

// enter returns the document of a frame that the script has told of, or nil if it has none.
func (d *driver) enter(parent *doc, frame inner, nodes []node) (c *doc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if frame.Node < len(nodes) {
		c = d.Docs[nodes[frame.Node].FrameID]
	}
	for up := parent; up != nil; up = d.Docs[up.Parent] {
		if up == c { // only a subverted process would say so
			return nil
		}
	}
	if c != nil {
		c.Parent, c.Slot = parent.Frame, frame.Slot
	}
	return c
}
