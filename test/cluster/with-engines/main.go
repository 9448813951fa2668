//go:build cluster

// With-engines runs a command beside engines of its own, which variables name:
//
//	go run -tags cluster ./test/cluster/with-engines postgres,s3 COMMAND...
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/belay/belay/test/cluster/engines"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: with-engines postgres,temporal,s3 COMMAND")
	}
	set, err := engines.Open(strings.Split(args[0], ",")...)
	if err != nil {
		return err
	}
	defer set.Close()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C ends the command, and so the engines
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
