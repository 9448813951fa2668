package tui

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay"
)

// paste takes text, or the paths that a terminal gives for files that were dragged onto it.
func (u *ui) paste(text string) {
	u.flash = ""
	u.guard("", time.Now())
	switch files := dragged(text); {
	case u.menu != nil && u.menu.title != "":
		u.menuKey("", strings.Join(strings.Fields(text), " "))
	case len(text) > belay.MaxText:
		u.flash = fmt.Sprintf("That is more than %d MiB. Save it, and drag the file here.", belay.MaxText>>20)
	case text == "": // some terminals paste an image so
		u.pastePicture()
	case files != nil && !strings.HasPrefix(u.editor.Draft(), "!"):
		var draft string
		for _, file := range files {
			draft += u.drafted(file)
		}
		u.editor.PasteAs(text, draft)
	default:
		u.editor.Paste(text)
	}
	u.complete()
}

// drafted names a file that the task has, and sends any other along.
func (u *ui) drafted(file string) string {
	here, _ := os.Getwd()
	picture := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(file)))
	if name, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(name) && !picture {
		return mention(filepath.ToSlash(name))
	}
	return u.editor.Attachment(file)
}

// dragged returns the files that a paste names, if it is nothing else.
func dragged(text string) (files []string) {
	if text = strings.TrimSpace(text); len(text) > 1<<14 {
		return nil
	}
	for _, names := range [][]string{{text}, shellWords(text)} {
		files = nil
		for _, name := range names {
			if link, err := url.Parse(name); err == nil && link.Scheme == "file" {
				name = filepath.FromSlash(link.Path)
			}
			if !filepath.IsAbs(name) { // and no more is looked up of it
				break
			} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				files = append(files, name)
			}
		}
		if len(files) == len(names) {
			return files
		}
	}
	return nil
}

// shellWords splits text as a shell would, by its quotes and backslashes.
func shellWords(text string) (list []string) {
	var (
		word    strings.Builder
		quote   rune
		escaped bool
	)
	for _, r := range text + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && runtime.GOOS != "windows":
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r > unicode.MaxASCII || !unicode.IsSpace(r):
			word.WriteRune(r)
		case word.Len() > 0:
			list = append(list, word.String())
			word.Reset()
		}
	}
	return list
}
