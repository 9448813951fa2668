package patch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/belay/belay/internal/patch"
)

func TestWrite(t *testing.T) {
	file := func(path string, mode uint32, data string) *patch.File {
		return &patch.File{Path: path, Mode: mode, Data: []byte(data)}
	}
	for _, c := range []struct {
		before, after *patch.File
		want          string
	}{
		{nil, nil, ""},
		{file("a", plain, "x"), file("a", plain, "x"), ""},
		{nil, file("好", plain, ""), "diff --git a/好 b/好\nnew file mode 100644\n"},
		{file("a", plain, "x"), file("a", executable, "x"), "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n"},
		{file("a", plain, "x"), file("\x1b\n", plain, "x"), `diff --git a/a "b/\033\n"` + "\nrename from a\n" + `rename to "\033\n"` + "\n"},
		{
			file("a b", plain, "a\n"), nil,
			"diff --git a/a b b/a b\ndeleted file mode 100644\nindex 78981922..00000000\n--- a/a b\t\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n",
		},
	} {
		var got strings.Builder
		must(t, patch.Write(&got, c.before, c.after))
		if got.String() != c.want {
			t.Errorf("got:\n%s\nwant:\n%s", &got, c.want)
		}
	}
}

func TestWriteReportsTheWritersFailure(t *testing.T) {
	r, w := io.Pipe()
	must(t, r.Close())
	if err := patch.Write(w, nil, &patch.File{Path: "a", Mode: plain}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestStat(t *testing.T) {
	large := largeChanges(20_000)
	for name, c := range map[string]struct {
		v    [2][]byte
		want string
	}{
		"new":               {[2][]byte{nil, []byte("a\nb")}, "2 0"},
		"final newline":     {[2][]byte{[]byte("a\nb"), []byte("a\nb\n")}, "1 1"},
		"scattered":         {large["scattered"], "2000 2000"},
		"scattered repeats": {large["scattered in repeats"], "2000 2000"},
		"rewritten":         {large["rewritten"], "20000 20000"},
	} {
		if got := fmt.Sprint(patch.Stat(patch.Hunks(c.v[0], c.v[1]))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// largeChanges returns pairs of texts of n lines that are hard for a diff in different ways.
func largeChanges(n int) map[string][2][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(line func(i int) int) []byte {
		var b bytes.Buffer
		for i := range n {
			fmt.Fprintf(&b, "\tvalue := compute(%d)\n", line(i))
		}
		return b.Bytes()
	}
	scatter := func(kinds int) [2][]byte {
		return [2][]byte{text(func(i int) int { return i % kinds }), text(func(i int) int {
			if i%10 == 5 {
				return -1 - i
			}
			return i % kinds
		})}
	}
	order, noise := random.Perm(n), func(int) int { return random.IntN(8) }
	counting := scatter(n)[0]
	return map[string][2][]byte{
		"scattered":            scatter(n),
		"scattered in repeats": scatter(97),
		"rewritten":            {counting, text(func(i int) int { return n + i })},
		"shuffled":             {counting, text(func(i int) int { return order[i] })},
		"noise":                {text(noise), text(noise)},
	}
}

func BenchmarkWrite(b *testing.B) {
	for name, v := range largeChanges(200_000) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := patch.Write(io.Discard, &patch.File{Data: v[0]}, &patch.File{Data: v[1]}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
