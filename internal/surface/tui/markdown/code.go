package markdown

import (
	"strings"
	"unicode"

	"github.com/belay/belay/internal/surface/tui/paint"
)

// keywords are those of the common languages together. A lexer for each would cost every start of the program.
const keywords = " and as async await break case catch class const continue def defer do done elif else enum esac except export extends" +
	" false False fi finally fn for from func function go if impl import in interface is lambda let match mut new nil None not null or" +
	" package private pub public raise range return select self static struct switch then this throw trait true True try type use var" +
	" void while with yield SELECT FROM WHERE JOIN INSERT UPDATE DELETE CREATE TABLE GROUP ORDER BY "

// commentIn says how a comment begins in a language, or "" if the language is unknown.
func commentIn(language string) string {
	switch language {
	case "go", "c", "cpp", "c++", "cs", "csharp", "java", "js", "javascript", "jsx", "ts", "typescript", "tsx", "json", "jsonc", "rust", "rs", "swift", "kotlin", "php", "scala", "dart", "zig":
		return "//"
	case "py", "python", "sh", "bash", "zsh", "shell", "ruby", "rb", "yaml", "yml", "toml", "make", "makefile", "dockerfile", "r", "perl":
		return "#"
	case "sql", "lua", "haskell":
		return "--"
	}
	return ""
}

// highlight colours one line of code by itself, so that it is final once it is whole.
func highlight(language, code string) (line paint.Line) {
	comment := commentIn(language)
	if (language == "diff" || language == "patch") && code != "" {
		return paint.Text(map[byte]paint.Style{'+': paint.Green, '-': paint.Red, '@': paint.Cyan}[code[0]], code)
	} else if comment == "" {
		return paint.Text(paint.Plain, code)
	}
	plain := 0
	for at := 0; at < len(code); {
		style, n := token(code[at:], comment, at == 0 || code[at-1] == ' ' || code[at-1] == '\t')
		if style != paint.Plain {
			line = append(line, paint.Text(paint.Plain, code[plain:at]).Add(style, code[at:at+n])...)
			plain = at + n
		}
		at += n
	}
	return line.Add(paint.Plain, code[plain:])
}

// token returns the style and the length of what code begins with.
func token(code, comment string, spaced bool) (paint.Style, int) {
	if spaced && strings.HasPrefix(code, comment) {
		return paint.Dim, len(code)
	}
	for i := 1; i < len(code) && strings.IndexByte("\"'`", code[0]) >= 0; i++ {
		switch code[i] {
		case '\\':
			i++
		case code[0]:
			return paint.Green, i + 1
		}
	}
	n := len(code) - len(strings.TrimLeftFunc(code, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
	switch {
	case n == 0:
		return paint.Plain, 1
	case code[0] >= '0' && code[0] <= '9':
		return paint.Yellow, n
	case strings.Contains(keywords, " "+code[:n]+" "):
		return paint.Magenta, n
	}
	return paint.Plain, n
}
