package files

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func FuzzSearchAgreesWithRegexp(f *testing.F) {
	f.Add(`(?i)\bk[a-z]+$|^天`, "a Kelvin\r\n天气\n\xff\n\u212aey")
	f.Add(`(ab|cd){2,}.\B`, "abcdxy\n\nabab ")
	f.Fuzz(func(t *testing.T, expr, text string) {
		p, err := compilePattern(expr)
		if err != nil || len(p.prog.Inst) > 500 {
			return
		}
		var want, got []string
		for i, line := range slices.Collect(strings.Lines(text)) {
			if p.re.Match(chomp([]byte(line))) {
				want = append(want, strconv.Itoa(i+1))
			}
		}
		out := page{limit: math.MaxInt}
		newScanner(p).scanChunk([]byte(text), file{shown: "f"}, 1, &out)
		for _, hit := range out.lines {
			got = append(got, strings.Split(hit, ":")[1])
		}
		if !out.full && !slices.Equal(got, want) {
			t.Fatalf("found the lines %v, and not %v", got, want)
		}
	})
}

func FuzzEditChangesOnlyItsMatches(f *testing.F) {
	f.Add("a\r\nb\nc\r\n", "a\nb", "x\ny\nz", false)
	f.Add("a\r\na\r\n", "a", "", true)
	f.Fuzz(func(t *testing.T, text, old, with string, all bool) {
		if old == "" {
			return
		}
		edited, _, err := replace(text, EditArgs{Old: old, New: with, All: all})
		if err != nil {
			return
		}
		if !strings.Contains(old, "\r") {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		bare := func(s string) string { return strings.ReplaceAll(s, "\r", "") }
		if want := strings.ReplaceAll(text, old, with); bare(string(edited)) != bare(want) {
			t.Fatalf("got %q, want %q but for line ends", edited, want)
		}
	})
}

func FuzzMendingAPNG(f *testing.F) {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2)))
	f.Add(picture.Bytes())
	f.Add(slices.Insert(picture.Bytes(), 33, []byte("\x00\x00\x00\x01tEXtx\x00\x00\x00\x00")...))
	f.Fuzz(func(t *testing.T, data []byte) {
		mended := withoutBadChunks(data)
		_, before := png.DecodeConfig(bytes.NewReader(data))
		_, after := png.DecodeConfig(bytes.NewReader(mended))
		if len(mended) > len(data) || before == nil && after != nil || !bytes.Equal(withoutBadChunks(mended), mended) {
			t.Fatalf("got %q, %v", mended, after)
		}
	})
}
