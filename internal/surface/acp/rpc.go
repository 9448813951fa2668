package acp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/belay/belay"
)

// maxLine is the size limit of a message, images included.
const maxLine = 64 << 20

// The error codes of JSON-RPC, and the two that the protocol adds.
const (
	codeParse     = -32700
	codeRequest   = -32600
	codeMethod    = -32601
	codeParams    = -32602
	codeInternal  = -32603
	codeNotFound  = -32002
	codeCancelled = -32800
)

const cancelRequest = "$/cancel_request"

// object is a JSON object.
type object = map[string]any

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

func badParams(format string, args ...any) error {
	return &rpcError{codeParams, fmt.Sprintf(format, args...)}
}

func toRPC(err error) *rpcError {
	e, ok := errors.AsType[*rpcError](err)
	switch {
	case ok:
		return e
	case errors.Is(err, context.Canceled):
		return &rpcError{codeCancelled, "the request was cancelled"}
	case errors.Is(err, belay.ErrNotFound):
		return &rpcError{codeNotFound, err.Error()}
	case errors.Is(err, belay.ErrInvalid):
		return &rpcError{codeParams, err.Error()}
	}
	return &rpcError{codeInternal, err.Error()}
}

// message is a request, a notification or a response from the editor.
type message struct {
	Version string `json:"jsonrpc"`
	ID      json.RawMessage
	Method  string
	Params  json.RawMessage
	Result  json.RawMessage
	Error   *rpcError
}

// conn is JSON-RPC 2.0 with one message on each line.
type conn struct {
	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	last    int
	waiting map[string]chan message // by the ids of Belay's requests
}

func newConn(out io.Writer) *conn {
	c := &conn{out: json.NewEncoder(out), waiting: map[string]chan message{}}
	c.out.SetEscapeHTML(false)
	return c
}

func (c *conn) send(m object) {
	c.writing.Lock()
	defer c.writing.Unlock()
	m["jsonrpc"] = "2.0"
	_ = c.out.Encode(m) // if the editor has gone, its input ends too
}

func (c *conn) notify(method string, params object) {
	c.send(object{"method": method, "params": params})
}

func (c *conn) respond(id json.RawMessage, result object, err error) {
	if err != nil {
		c.send(object{"id": id, "error": toRPC(err)})
	} else {
		c.send(object{"id": id, "result": result})
	}
}

// call makes a request of the editor, and withdraws it if the context ends first.
func (c *conn) call(ctx context.Context, method string, params object, result any) error {
	answer := make(chan message, 1)
	c.mu.Lock()
	c.last++
	id := c.last
	c.waiting[strconv.Itoa(id)] = answer
	c.mu.Unlock()
	c.send(object{"id": id, "method": method, "params": params})
	select {
	case m := <-answer:
		if m.Error != nil {
			return m.Error
		}
		return json.Unmarshal(m.Result, result)
	case <-ctx.Done():
		c.claim(strconv.Itoa(id))
		c.notify(cancelRequest, object{"requestId": id})
		return ctx.Err()
	}
}

func (c *conn) claim(id string) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

// read passes on requests and notifications until the input ends. It answers what is neither, nor a response.
func (c *conn) read(in io.Reader, take func(message)) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, long, err := readLine(lines)
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); long {
			c.respond(nil, nil, &rpcError{codeRequest, fmt.Sprintf("a message may have up to %d MiB; link to a large file instead", maxLine>>20)})
		} else if len(line) > 0 {
			c.sort(line, take)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine reads a line to its end, but keeps nothing of one that is too long.
func readLine(r *bufio.Reader) (line []byte, long bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.ReadSlice('\n')
		if long = long || len(line)+len(part) > maxLine; long {
			line = nil
		} else {
			line = append(line, part...)
		}
	}
	return line, long, err
}

func (c *conn) sort(line []byte, take func(message)) {
	var m message
	err := json.Unmarshal(line, &m)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		c.respond(nil, nil, &rpcError{codeParse, "that is no JSON: " + err.Error()})
		return
	}
	if len(m.ID) > 0 && bytes.ContainsAny(m.ID[:1], "{[tf") {
		m.ID, err = nil, cmp.Or(err, errors.New("an id is a number or a string"))
	}
	switch {
	case m.Method == "" && (m.Result != nil || m.Error != nil):
		if answer := c.claim(string(m.ID)); answer != nil { // or else it was withdrawn
			answer <- m
		}
	case err != nil || m.Version != "2.0" || m.Method == "":
		c.respond(m.ID, nil, &rpcError{codeRequest, `a request is one object, with "jsonrpc": "2.0", a method, and a number or a string as its id`})
	default:
		take(m)
	}
}
