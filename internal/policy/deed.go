package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Deed is something that a browser or a desktop does only with a yes.
type Deed string

// The deeds.
const (
	Pay    Deed = "pay"
	Delete Deed = "delete"
	Send   Deed = "send"
	SignIn Deed = "sign-in"
	Upload Deed = "upload"
)

// DeedAction is the action of doing a deed at a host:port, or at a place that has only a name.
func DeedAction(deed Deed, where string) Action {
	return Action{Kind: Doing, Subject: string(deed) + "@" + where, Risky: true}
}

// deeds is one deed or all of them, at some hosts.
type deeds struct {
	deed  string
	hosts Pattern
}

func parseDeeds(text string) (d deeds, err error) {
	deed, where, placed := strings.Cut(text, "@")
	if all := []Deed{Pay, Delete, Send, SignIn, Upload, "*"}; !slices.Contains(all, Deed(deed)) {
		return d, fmt.Errorf("name one of %s, as in action:send or action:send@example.org", all)
	} else if d = (deeds{deed, Pattern{all: true}}); placed {
		d.hosts, err = ParsePattern(where)
	}
	return d, err
}

func (d deeds) covers(a Action) bool {
	deed, where, _ := strings.Cut(a.Subject, "@")
	host, port := Action{Subject: where}.Target()
	if port == 0 {
		host = where
	}
	return a.Kind == Doing && (d.deed == "*" || d.deed == deed) && d.hosts.Covers(host, port)
}

// window is a grant of the user's own, which the desktop's driver holds to. It covers no action.
type window struct{}

func (window) covers(Action) bool { return false }

func parseWindow(title string) (window, error) {
	if strings.Trim(title, "* ") == "" {
		return window{}, errors.New(`name a window by its title or its program, as in "window:Calculator" or "window:* - LibreOffice Calc"`)
	}
	return window{}, nil
}

// Windows lists those that some rules name.
func Windows(rules []string) (titles []string) {
	for _, rule := range rules {
		if title, ok := strings.CutPrefix(rule, "window:"); ok {
			titles = append(titles, title)
		}
	}
	return titles
}

// Title is the deed at the start of a sentence.
func (d Deed) Title() string {
	return strings.ToUpper(string(d[:1])) + strings.ReplaceAll(string(d[1:]), "-", " ")
}
