package tui

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func (u *ui) pastePicture() {
	call(u, clipboardPicture, func(png []byte, err error) {
		if err == nil && u.pictures == "" {
			u.pictures, err = os.MkdirTemp("", "belay-pictures-")
		}
		if err == nil {
			u.pasted++
			file := filepath.Join(u.pictures, fmt.Sprintf("image-%s-%d.png", time.Now().Format("150405"), u.pasted))
			if err = os.WriteFile(file, png, 0o600); err == nil {
				u.editor.PasteAs("", u.editor.Attachment(file))
				return
			}
		}
		u.flash = err.Error()
	})
}

// clipboardPicture asks the system's own programs, since terminals paste only text.
func clipboardPicture(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	const windows = `Add-Type -A System.Windows.Forms; $m = New-Object IO.MemoryStream; ` +
		`[Windows.Forms.Clipboard]::GetImage().Save($m, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($m.ToArray())`
	why := "To paste images, install wl-clipboard or xclip. Or drag the file here."
	for _, way := range []struct {
		command []string
		decode  func(string) ([]byte, error)
	}{
		{[]string{"wl-paste", "--type", "image/png"}, nil},
		{[]string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}, nil},
		{[]string{"osascript", "-e", "the clipboard as «class PNGf»"}, func(s string) ([]byte, error) {
			return hex.DecodeString(strings.TrimSuffix(strings.TrimPrefix(s, "«data PNGf"), "»"))
		}},
		{[]string{"powershell.exe", "-NoProfile", "-STA", "-Command", windows}, base64.StdEncoding.DecodeString},
	} {
		data, err := exec.CommandContext(ctx, way.command[0], way.command[1:]...).Output()
		if errors.Is(err, exec.ErrNotFound) {
			continue
		} else if why = "The clipboard has no image."; err == nil && way.decode != nil {
			data, err = way.decode(strings.TrimSpace(string(data)))
		}
		if err == nil && bytes.HasPrefix(data, []byte("\x89PNG")) {
			return data, nil
		}
	}
	return nil, errors.New(why)
}
