package guest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/guest/files"
)

type touched struct {
	Touch
	Content string
}

// readTouches reads what a guest reads after a request to put files, and a host after one to scan.
func readTouches(frames []byte) (all []touched, err error) {
	err = (&wire{r: bufio.NewReader(bytes.NewReader(frames))}).getTouches(func(t Touch, content io.Reader) error {
		data, err := io.ReadAll(content)
		all = append(all, touched{t, string(data)})
		return err
	})
	return all, err
}

func FuzzTouches(f *testing.F) {
	f.Add([]byte(frame(tagValue, `{"kind":"written","path":"YQ==","mode":33188}`) + frame(tagData, "a") + frame(tagData, "") + frame(tagEnd, "") + frame(tagValue, `{"kind":"gone"}`) + frame(tagEnd, "")))
	f.Add([]byte(frame(tagValue, `{"kind":"written"}`) + frame(tagError, `{"code":"x"}`)))
	f.Fuzz(func(t *testing.T, frames []byte) {
		all, err := readTouches(frames)
		if _, told := errors.AsType[*files.Error](err); err != nil {
			if !told && !errors.Is(err, ErrLost) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			return
		}
		var sent bytes.Buffer
		w := newWire(&sent)
		for _, one := range all {
			if err := w.putTouch(one.Touch, strings.NewReader(one.Content)); err != nil {
				return // a time that JSON reads and does not write
			}
		}
		_ = w.finish(nil)
		again, err := readTouches(sent.Bytes())
		if err != nil || !slices.EqualFunc(all, again, func(a, b touched) bool {
			return a.Content == b.Content && a.Kind == b.Kind && bytes.Equal(a.Path, b.Path)
		}) {
			t.Fatalf("%+v has become %+v, %v", all, again, err)
		} else if _, err := readTouches(sent.Bytes()[:sent.Len()-1]); !errors.Is(err, ErrLost) {
			t.Fatalf("a list that is cut short gives %v", err)
		}
	})
}

// A request is only read and passed on here. Carrying it out would run whatever the fuzzer has made up.
func FuzzRequest(f *testing.F) {
	for _, r := range []string{`{"key":"k","run":{"command":"ls","limit":9}}`, `{"claim":{}}`, `{"edit":{"path":"a","old":"b"}}`, `{"memo":"YQ=="}`, "null"} {
		f.Add([]byte(frame(tagValue, r)))
	}
	f.Fuzz(func(t *testing.T, frames []byte) {
		relay := func(frames []byte) ([]byte, error) {
			var r request
			var out bytes.Buffer
			w := &wire{r: bufio.NewReader(bytes.NewReader(frames)), w: bufio.NewWriter(&out)}
			if err := w.receive(&r); err != nil {
				return nil, err
			}
			err := w.send(r)
			return out.Bytes(), err
		}
		if once, err := relay(frames); err == nil {
			if twice, err := relay(once); err != nil || !bytes.Equal(once, twice) {
				t.Fatalf("%q has become %q, %v", once, twice, err)
			}
		}
	})
}
