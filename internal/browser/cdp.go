package browser

import (
	"bufio"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
)

// longestMessage bounds what a page can make the host hold. A longer message is skipped.
const longestMessage = 32 << 20

// params are the arguments of a command.
type params = map[string]any

// conn speaks the DevTools protocol over Chromium's pipes: JSON messages, each ended by a NUL.
type conn struct {
	pipes net.Conn
	// ended is closed once nothing more can be read.
	ended chan struct{}
	wake  chan struct{}

	mu      sync.Mutex
	id      int
	outbox  []byte
	waiting map[int]*reply
}

// reply is the answer to a command, once done is closed.
type reply struct {
	session string
	done    chan struct{}
	result  json.RawMessage
	err     error
}

// protocolError is Chromium's refusal of a command.
type protocolError struct{ Message string }

func (e *protocolError) Error() string { return "Chromium said: " + e.Message }

type message struct {
	ID                int
	SessionID, Method string
	Params, Result    json.RawMessage
	Error             *protocolError
}

// newConn takes pipes that another may have left in the middle of a message, or with commands unanswered.
func newConn(pipes net.Conn) *conn {
	return &conn{
		pipes: pipes, ended: make(chan struct{}), wake: make(chan struct{}, 1),
		id: rand.IntN(1 << 30), outbox: []byte{0}, waiting: map[int]*reply{},
	}
}

// send never blocks, so that commands overlap and an event's handler may call it.
func (c *conn) send(session, method string, args params) *reply {
	r := &reply{session: session, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.id++
	data, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{c.id, session, method, args})
	if r.err = err; err != nil {
		close(r.done)
		return r
	}
	c.waiting[c.id], c.outbox = r, append(append(c.outbox, data...), 0)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return r
}

func (c *conn) write() {
	for {
		select {
		case <-c.ended:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		data := c.outbox
		c.outbox = nil
		c.mu.Unlock()
		if _, err := c.pipes.Write(data); err != nil {
			_ = c.pipes.Close() // which read notices
		}
	}
}

// read hands on events in order. So those that came before a reply have been handled when it is done.
func (c *conn) read(handle func(message)) {
	defer close(c.ended)
	in := bufio.NewReaderSize(c.pipes, 64<<10)
	for {
		data, err := nextMessage(in)
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(data, &m) != nil {
			continue
		}
		if m.Method != "" {
			handle(m)
			continue
		}
		c.mu.Lock()
		r := c.waiting[m.ID]
		delete(c.waiting, m.ID)
		c.mu.Unlock()
		if r != nil {
			if r.result = m.Result; m.Error != nil {
				r.err = m.Error
			}
			close(r.done)
		}
	}
}

// nextMessage returns nothing for one that is too long.
func nextMessage(in *bufio.Reader) (data []byte, err error) {
	for size := 0; ; {
		part, err := in.ReadSlice(0)
		if size += len(part); size <= longestMessage {
			data = append(data, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil || size > longestMessage:
			return nil, err
		default:
			return data[:len(data)-1], nil
		}
	}
}

// abandon fails what a session that has ended will never answer.
func (c *conn) abandon(session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, r := range c.waiting {
		if r.session == session {
			r.err = &protocolError{"the target has gone"}
			close(r.done)
			delete(c.waiting, id)
		}
	}
}
