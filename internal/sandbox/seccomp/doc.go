// Package seccomp filters the system calls of a sandbox's commands.
package seccomp
