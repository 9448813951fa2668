package config

import "testing"

func TestADisplaysSize(t *testing.T) {
	for display, want := range map[Display][3]int{
		{}: {1280, 720, 1}, {"1920 X 1080", 0}: {1920, 1080, 1}, {"2560×1440", 0}: {2560, 1440, 2}, {"3840x2160", 2}: {3840, 2160, 2},
		{"4k", 0}: {}, {"100x100", 0}: {}, {"1280x720x24", 0}: {}, {"9000x9000", 0}: {}, {"", -1}: {},
	} {
		width, height, scale := display.Size()
		if err := display.check(); (err != nil) != (want == [3]int{}) || err == nil && want != [3]int{width, height, scale} {
			t.Errorf("%v: got %dx%d at %d, %v", display, width, height, scale, err)
		}
	}
}
