package atspi

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
	"time"
)

// program answers the calls of a Bus with what answer gives for each.
type program struct {
	net.Conn
	in, out bytes.Buffer
	answer  func(call []byte) (signature string, body encoder)
	spoil   func([]byte)
}

func (p *program) SetDeadline(time.Time) error { return nil }
func (p *program) Close() error                { return nil }
func (p *program) Write(b []byte) (int, error) { return p.in.Write(b) }

func (p *program) Read(b []byte) (int, error) {
	for p.in.Len() >= 16 {
		head := p.in.Bytes()
		size := int((16+binary.LittleEndian.Uint32(head[12:])+7)&^7 + binary.LittleEndian.Uint32(head[4:]))
		if size > len(head) {
			break
		}
		call := p.in.Next(size)
		signature, body := p.answer(call)
		e := encoder{'l', 2, 0, 1}
		e.number(uint32(len(body)))
		e.number(1)
		e.number(uint32(14 + len(signature)))
		e = append(append(e, fieldReplyTo, 1, 'u', 0), call[8:12]...)
		e = append(append(append(e, fieldSignature, 1, 'g', 0, byte(len(signature))), signature...), 0)
		e.align(8)
		e = append(e, body...)
		p.spoil(e)
		p.out.Write(e)
	}
	return p.out.Read(b)
}

// endless has a tree in which every element has more children, up to a number.
func endless(children int, spoil func([]byte)) *Bus {
	made := 0
	p := &program{spoil: spoil, answer: func(call []byte) (string, encoder) {
		var e encoder
		object := func() {
			made++
			e.align(8)
			e.text(":1.1")
			e.text(fmt.Sprint("/", made))
		}
		switch asks := func(what string) bool { return bytes.Contains(call, []byte(what)) }; {
		case asks("GetState"):
			for _, n := range []State{8, Showing, 0} {
				e.number(uint32(n))
			}
			return "au", e
		case asks("GetRole"):
			e.number(61)
			return "u", e
		case asks("Count"):
			e = encoder{1, 'i', 0}
			e.number(uint32(children))
			return "v", e
		case asks("GetChildAtIndex"):
			object()
			return "(so)", e
		case asks("GetChildren"):
			e.number(0)
			for range min(children, many) {
				object()
			}
			binary.LittleEndian.PutUint32(e, uint32(len(e)-8))
			return "a(so)", e
		}
		return "", nil
	}}
	return &Bus{conn: p, r: bufio.NewReader(p), w: bufio.NewWriter(p)}
}

func measure(n *Node) (nodes, depth int) {
	for _, child := range n.Children {
		more, below := measure(child)
		nodes, depth = nodes+more+1, max(depth, below+1)
	}
	return nodes, depth
}

func TestAnEndlessTreeIsCutShort(t *testing.T) {
	for children, want := range map[int][2]int{1: {maxDepth, maxDepth}, 100: {maxNodes, 2}} {
		root := &Node{Object: Object{":1.1", "/root"}}
		whole, err := endless(children, func([]byte) {}).Fill([]*Node{root}, time.Time{})
		if nodes, depth := measure(root); whole || err != nil || [2]int{nodes, depth} != want {
			t.Errorf("with %d children each: got %d nodes, %d deep, %v, %v", children, nodes, depth, whole, err)
		}
	}
}

func TestNoMessageCrashesTheReader(t *testing.T) {
	for seed := range uint64(300) {
		random, root := rand.New(rand.NewPCG(seed, 0)), &Node{Object: Object{":1.1", "/root"}}
		left := 200
		bus := endless([]int{2, 1 << 30}[seed%2], func(message []byte) {
			if left--; left < 0 {
				message[7] = 0xff // too large
			} else if random.IntN(8) == 0 {
				message[random.IntN(len(message))] = []byte{0, 0xff, 0x7f, 'B', byte(random.Uint32())}[random.IntN(5)]
			}
		})
		_, _ = bus.Fill([]*Node{root}, time.Time{})
		if nodes, _ := measure(root); nodes > 200 {
			t.Fatalf("seed %d: %d nodes came of 200 messages", seed, nodes)
		}
	}
}

func TestTheSocketOfAnAddress(t *testing.T) {
	for address, want := range map[string]string{
		"unix:path=/run/a%20b,guid=1": "/run/a b", "tcp:host=a,path=b;unix:guid=1,abstract=/c": "@/c", "autolaunch:": "",
	} {
		if got := Socket(address); got != want {
			t.Errorf("%s: got %q", address, got)
		}
	}
}
