// Package console has the terminal: its keys, and a live part below its scrollback.
package console

import (
	"context"
	"errors"
	"os"

	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/term"
)

// Terminals that lack one of these modes pass over it. They are bracketed paste, news
// of the focus, and xterm's and kitty's ways to tell Shift-Enter from Enter.
const (
	modesOn  = "\x1b[?2004h\x1b[?1004h\x1b[>4;1m\x1b[>1u"
	modesOff = "\x1b[<u\x1b[>4m\x1b[?1004l\x1b[?2004l"
)

// Console is the process's terminal.
type Console struct {
	Screen
	// Events has keys, pastes and changes of focus. A nil one says that the terminal is gone.
	Events chan uv.Event
	// Resized is signalled when the size changes, where the system says so.
	Resized chan os.Signal
	release func()
}

// Open takes the terminal over.
func Open() (*Console, error) {
	c := &Console{Events: make(chan uv.Event, 256), Resized: make(chan os.Signal, 1)}
	c.Screen = Screen{Out: os.Stdout, Styled: os.Getenv("NO_COLOR") == ""}
	uv.NotifyWinch(c.Resized)
	return c, c.take()
}

func (c *Console) take() error {
	c.release = func() {}
	in := int(os.Stdin.Fd())
	saved, err := term.MakeRaw(in)
	if err != nil {
		return err
	}
	keys, err := uv.NewCancelReader(os.Stdin)
	if err != nil {
		return errors.Join(err, term.Restore(in, saved))
	}
	restoreOutput := enableCodes(os.Stdout)
	c.Send(modesOn)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if _ = uv.NewTerminalReader(keys, os.Getenv("TERM")).StreamEvents(ctx, c.Events); ctx.Err() == nil {
			c.Events <- nil
		}
	}()
	c.release = func() {
		cancel()
		for reading := keys.Cancel(); reading; {
			select {
			case <-c.Events:
			case <-ended:
				reading = false
			}
		}
		c.Send(modesOff)
		restoreOutput()
		_, _ = keys.Close(), term.Restore(in, saved) // it may have hung up
	}
	return nil
}

// Size is the terminal's columns and rows.
func (c *Console) Size() (width, height int) {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

// Close erases the live part, and leaves the terminal as it was found.
func (c *Console) Close() {
	width, height := c.Size()
	c.Draw(nil, Frame{Width: width, Height: height})
	c.release()
}

// Lend gives the terminal to another program for a while.
func (c *Console) Lend(use func() error) error {
	c.Close()
	err := use()
	c.Forget()
	return errors.Join(err, c.take())
}

// Suspend stops the process until its shell goes on with it.
func (c *Console) Suspend() error { return c.Lend(suspend) }
