package frame

import (
	"reflect"
	"testing"
)

func FuzzDecode(f *testing.F) {
	f.Add(Frame{Seq: 1, Method: Data, Headers: []Header{{"type", "event"}}, Payload: []byte("{}")}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := Decode(data)
		if err != nil {
			return
		} else if again, err := Decode(frame.Encode()); err != nil || !reflect.DeepEqual(again, frame) {
			t.Fatalf("%+v has become %+v, %v", frame, again, err)
		}
	})
}
