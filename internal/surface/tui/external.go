package tui

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/belay/belay/internal/saved"
)

// editElsewhere has the user write the draft in their own editor.
func (u *ui) editElsewhere() {
	f, err := os.CreateTemp("", "belay-message-*.md")
	if u.failed(err) {
		return
	}
	defer func() { _ = os.Remove(f.Name()) }()
	text, _ := u.editor.Expand(u.editor.Draft())
	_, err = f.WriteString(text)
	command := shellWords(cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), os.Getenv("EDITOR")))
	if command == nil {
		command = []string{map[bool]string{true: "notepad", false: "vi"}[runtime.GOOS == "windows"]}
	}
	cmd := exec.Command(command[0], append(command[1:], f.Name())...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if u.failed(errors.Join(err, f.Close())) || u.failed(u.console.Lend(func() error { return u.await(cmd.Run) })) {
		return
	}
	data, err := os.ReadFile(f.Name())
	if err == nil {
		data = saved.Text(data)
	}
	if !u.failed(err) {
		u.editor.Refold(strings.TrimRight(string(data), "\r\n"))
	}
}

// await goes on taking a task's news while it waits, since the task would stall otherwise.
func (u *ui) await(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case do := <-u.posts:
			do()
		}
	}
}
