//go:build !windows

package console

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

func enableCodes(*os.File) (restore func()) { return func() {} }

func suspend() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	err := syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to go back to, the signal does nothing
	}
	return err
}
