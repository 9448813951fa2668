package channel

import (
	"regexp"
	"sync"
)

// It takes no character that could end a link's markup, or be decoded in it.
var link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[\w\-.~:/?#@!$&+,=%]*[\w/=]`) })

// CutLink finds the first web address in a text, for a service in whose markup an escaped one would not work.
func CutLink(text string) (before, address, after string) {
	at := link().FindStringIndex(text)
	if at == nil {
		return text, "", ""
	}
	return text[:at[0]], text[at[0]:at[1]], text[at[1]:]
}
