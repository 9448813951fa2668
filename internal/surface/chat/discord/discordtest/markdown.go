package discordtest

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

// rules are those of Discord's Markdown. At each place the first that matches counts, and its group is what is shown.
var rules = []struct {
	name string
	// first has the characters that it can begin with, which spares most of the matching.
	first   string
	pattern *regexp.Regexp
}{
	{"escape", `\`, regexp.MustCompile(`^\\([^0-9A-Za-z\s])`)},
	{"code", "`", regexp.MustCompile("(?s)^```(?:[\\w+.#-]+\n)?\n?(.+?)\n?```")},
	{"code", "`", regexp.MustCompile("(?s)^``(.*?[^`])``")},
	{"code", "`", regexp.MustCompile("^`([^`]+)`")},
	{"address", "<", regexp.MustCompile(`^<(https?://[^ >]+)>`)},
	{"preview", "h", regexp.MustCompile(`^(https?://[^\s<]+)`)},
	{"hidden link", "[", regexp.MustCompile(`^\[([^\]]*)\]\([^)]*\)`)},
	{"bold", "*", regexp.MustCompile(`(?s)^\*\*((?:\\.|[^\\])+?)\*\*`)},
	{"mention", "@<", regexp.MustCompile(`^(@everyone|@here|<[@#/:t][^>]*>)`)},
	{"emoji", ":", regexp.MustCompile(`^(:\w+:)`)},
	{"mark", "*_~|`", regexp.MustCompile("^([*_~|`])")},
}

var lineMark = regexp.MustCompile(`^ *(?:#{1,3} |-# |>|[-*] |\d+\. )`)

func parse(p *channeltest.Post, source string, previews bool) {
	var text strings.Builder
	for start := true; source != ""; {
		if start && lineMark.MatchString(source) {
			p.Effects = append(p.Effects, "line mark")
		}
		_, size := utf8.DecodeRuneInString(source)
		name, whole, shown := "", source[:size], source[:size]
		for _, rule := range rules {
			if !strings.Contains(rule.first, whole) {
				continue
			} else if found := rule.pattern.FindStringSubmatch(source); found != nil {
				name, whole, shown = rule.name, found[0], found[1]
				break
			}
		}
		switch name {
		case "", "escape", "address":
		case "bold":
			parse(p, shown, previews)
			shown = p.Text
			fallthrough
		case "code":
			p.Styled = append(p.Styled, shown)
		default:
			if name != "preview" || previews {
				p.Effects = append(p.Effects, name)
			}
		}
		text.WriteString(shown)
		source, start = source[len(whole):], whole == "\n"
	}
	p.Text = text.String()
}
