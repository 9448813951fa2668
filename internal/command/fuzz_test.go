package command

import (
	"strings"
	"testing"
)

func FuzzArgumentsStayText(f *testing.F) {
	f.Add("---\nargument-hint: [a]\n---\n# Fix $0, $ARGUMENTS[1] and $9", `"a b" $1 $ARGUMENTS`)
	f.Fuzz(func(t *testing.T, file, arguments string) {
		c, err := Read("name", []byte(file))
		if err != nil {
			return
		}
		c.Template, arguments = c.Template+" <$ARGUMENTS>", strings.TrimSpace(arguments)
		if prompt, ok := Expand([]Command{c}, "/name "+arguments); !ok || !strings.Contains(prompt, "<"+arguments+">") {
			t.Fatalf("got %q", prompt)
		}
	})
}
