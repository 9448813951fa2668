package copies

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/guest"
)

func FuzzTake(f *testing.F) {
	f.Add("link", "../../..", "link/escaped", uint32(0o100644))
	f.Add("link", ".", ".GIT/config", uint32(0o104755))
	f.Fuzz(func(t *testing.T, link, target, name string, mode uint32) {
		var differences []byte
		frame := func(tag byte, data []byte) {
			differences = append(binary.BigEndian.AppendUint32(append(differences, tag), uint32(len(data))), data...)
		}
		for _, touch := range []guest.Touch{{Path: []byte(link), Mode: 0o120000}, {Path: []byte(name), Mode: mode}} {
			touch.Kind = guest.Written
			head, _ := json.Marshal(touch)
			frame('v', head)
			frame('d', []byte(target))
			frame('e', nil)
		}
		frame('e', nil)

		outer := t.TempDir()
		c, _ := Store(filepath.Join(outer, "store")).At(strings.Repeat("0", KeySize), "project")
		_ = c.Take(t.Context(), Files, bytes.NewReader(differences), 1<<20)
		_ = filepath.WalkDir(outer, func(file string, e fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, _ := e.Info()
			rel, inside := strings.CutPrefix(file, c.Path)
			own := slices.Contains([]string{".lock", sizeFile, "." + c.ledger(Files) + ".ledger"}, e.Name()) || strings.HasPrefix(c.Path, file)
			if !inside && !own || strings.EqualFold(path.Base(rel), ".git") || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
				t.Errorf("it has written %q, %v", file, info.Mode())
			}
			return nil
		})
	})
}
