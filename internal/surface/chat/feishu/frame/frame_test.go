package frame

import (
	"encoding/hex"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// The bytes are what version 3.13 of Feishu's Go SDK makes of the same frames.
func TestFramesAreTheSDKs(t *testing.T) {
	for want, f := range map[string]Frame{
		"08001000180720002a0c0a0474797065120470696e6732003a004a00": {Service: 7, Headers: []Header{{"type", "ping"}}},
		"08ac02108080808080808080800118f681801020012a0d0a047479706512056576656e742a080a0373756d1201313201653a017442027b7d4a016e": {
			300, 1 << 63, 33554678, Data, []Header{{"type", "event"}, {"sum", "1"}}, "e", "t", []byte("{}"), "n",
		},
	} {
		if got := hex.EncodeToString(f.Encode()); got != want {
			t.Errorf("%+v is %s", f, got)
		}
		const newer = "5001" + "5a0161" + "6501020304" + "690102030405060708" // a field of each type
		data, _ := hex.DecodeString(want + newer)
		if got, err := Decode(data); err != nil || !cmp.Equal(got, f) {
			t.Errorf("%s is %+v, %v", want, got, err)
		}
		if _, err := Decode(data[:len(data)-1]); err == nil {
			t.Errorf("%s is whole without its last byte", want)
		}
	}
}

func TestAnyBytesAreRefusedOrReadAsAFrame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if f, err := Decode(rapid.SliceOf(rapid.Byte()).Draw(t, "data")); err == nil {
			if again, err := Decode(f.Encode()); err != nil || !cmp.Equal(again, f) {
				t.Fatalf("%+v has become %+v, %v", f, again, err)
			}
		}
	})
}
