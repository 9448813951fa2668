package feishutest

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
)

// readCard makes a post of a card, as people would see it.
func readCard(content string) (p channeltest.Post, err error) {
	var card struct {
		Schema string
		Config struct {
			Shared bool `json:"update_multi"`
		}
		Body struct {
			Elements []struct {
				Tag, Type, Content string
				Text               struct{ Tag, Content string }
				Behaviors          []struct {
					Type  string
					Value struct{ Data string }
				}
			}
		}
	}
	if err := strictly([]byte(content), &card); err != nil {
		return p, err
	} else if card.Schema != "2.0" || !card.Config.Shared || len(card.Body.Elements) > 200 {
		return p, errors.New("the card is not a shared one of version 2.0, with up to 200 elements")
	}
	for _, e := range card.Body.Elements {
		switch {
		case e.Tag == "markdown" && e.Content != "":
			blocks(&p, e.Content)
		case e.Tag == "button" && e.Text.Tag == "plain_text" && channel.Units(e.Text.Content) <= 100 && len(e.Behaviors) == 1 && e.Behaviors[0].Type == "callback":
			p.Buttons = append(p.Buttons, channel.Button{Label: e.Text.Content, Data: e.Behaviors[0].Value.Data})
		default:
			return p, fmt.Errorf("the element %+v", e)
		}
	}
	return p, nil
}

var (
	fence     = regexp.MustCompile("^ {0,3}(```+)([^`]*)$")
	lineMark  = regexp.MustCompile(`^(?: {4}|\t| *(?:[#>+=|~-]|\* |\d+[.)]))`)
	mention   = regexp.MustCompile(`(?i)<(?:at|person)\b`)
	reference = regexp.MustCompile(`^&#?\w+;`)
	link      = regexp.MustCompile(`^\[([^\]]*)\]\(([^ ()]*)\)`)
	bold      = regexp.MustCompile(`^\*\*([^\s\pP\pS](?:.*?[^\s\pP\pS])??)\*\*`) // as CommonMark takes it wherever it stands
	ticks     = regexp.MustCompile("`+")
)

// blocks reads CommonMark, and Feishu's tags, which are taken to count even in code.
func blocks(p *channeltest.Post, source string) {
	p.Effects = append(p.Effects, mention.FindAllString(source, -1)...)
	var shown, code []string
	open := ""
	for line := range strings.SplitSeq(source, "\n") {
		switch mark := fence.FindStringSubmatch(line); {
		case open == "" && mark != nil:
			open, code = mark[1], nil
		case open == "":
			if lineMark.MatchString(line) {
				p.Effects = append(p.Effects, "line mark")
			}
			shown = append(shown, inline(p, line))
		case mark != nil && len(mark[1]) >= len(open) && strings.TrimSpace(mark[2]) == "":
			open, shown, p.Styled = "", append(shown, code...), append(p.Styled, strings.Join(code, "\n"))
		default:
			code = append(code, line)
		}
	}
	p.Text += strings.Join(shown, "\n")
}

func inline(p *channeltest.Post, line string) string {
	var text strings.Builder
	for line != "" {
		_, size := utf8.DecodeRuneInString(line)
		whole, shown := line[:size], line[:size]
		if found := at(reference, "&", line); found != nil {
			whole, shown = found[0], html.UnescapeString(found[0])
		} else if found := at(link, "[", line); found != nil {
			if whole, shown = found[0], inline(p, found[1]); shown != found[2] || strings.Contains(shown, ";") {
				p.Effects = append(p.Effects, "hidden link")
			}
		} else if found := at(bold, "**", line); found != nil {
			whole, shown = found[0], inline(p, found[1])
			p.Styled = append(p.Styled, shown)
		} else if found, code := codeSpan(line); found != "" {
			whole, shown, p.Styled = found, code, append(p.Styled, code)
		} else if len(whole) == 1 && strings.ContainsAny(whole, "\\`*_~<[!:$") {
			p.Effects = append(p.Effects, "mark "+whole)
		}
		text.WriteString(shown)
		line = line[len(whole):]
	}
	return text.String()
}

// at matches a pattern only where it could begin, which spares most of the matching.
func at(pattern *regexp.Regexp, start, line string) []string {
	if !strings.HasPrefix(line, start) {
		return nil
	}
	return pattern.FindStringSubmatch(line)
}

// codeSpan is from a run of backticks at a line's start to the next that is as long.
func codeSpan(line string) (whole, code string) {
	if line[0] != '`' {
		return "", ""
	}
	runs := ticks.FindAllStringIndex(line, -1)
	for _, run := range runs[1:] {
		if length := runs[0][1]; run[1]-run[0] == length {
			if code = line[length:run[0]]; strings.TrimSpace(code) != "" && code[0] == ' ' && code[len(code)-1] == ' ' {
				code = code[1 : len(code)-1]
			}
			return line[:run[1]], code
		}
	}
	return "", ""
}
