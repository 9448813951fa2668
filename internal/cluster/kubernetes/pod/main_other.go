//go:build !linux

package pod

import "errors"

// Main is the program.
func Main([]string) error { return errors.New("a pod is Linux") }
