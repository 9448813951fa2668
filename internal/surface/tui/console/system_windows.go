package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableCodes has a console obey escape codes.
func enableCodes(out *os.File) (restore func()) {
	var mode uint32
	handle := windows.Handle(out.Fd())
	if windows.GetConsoleMode(handle, &mode) != nil {
		return func() {}
	}
	_ = windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	return func() { _ = windows.SetConsoleMode(handle, mode) }
}

func suspend() error { return nil }
