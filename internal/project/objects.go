package project

import (
	"bufio"
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/belay/belay/internal/patch"
	"github.com/belay/belay/internal/task"
)

// indexEntries stores the new files as objects, and returns input for update-index.
func (r *Repo) indexEntries(ctx context.Context, steps []task.Change, content Content, parent string) (string, error) {
	var (
		entries strings.Builder
		written []task.Change
	)
	for _, step := range steps {
		if step.New.Exists() {
			written = append(written, step)
		} else if parent != "" { // deletions go first, to make room for a folder where a file was
			fmt.Fprintf(&entries, "0 %s\t%s\x00", strings.Repeat("0", len(parent)), step.Path)
		}
	}
	dirty, err := r.dirty(ctx)
	if err != nil {
		return "", err
	}
	converts, err := r.conversions(ctx, written)
	if err != nil {
		return "", err
	}
	// One process takes all the files that git would store as they are.
	ids := make([]string, len(written))
	imported, err := r.fastImport(ctx, func(store func([]byte)) error {
		for i, step := range written {
			name, plain := string(step.Path), step.New.Mode != task.ModeSymlink
			file, size, err := content(step.New)
			if err != nil {
				return err
			}
			if size > large && !dirty[name] {
				ids[i], err = r.storeLarge(ctx, name, file, size, converts(name, []byte("\r\n")))
				if err := errors.Join(err, file.Close()); err != nil {
					return err
				}
				continue
			}
			data, err := readAll(file, size)
			if err != nil {
				return err
			}
			if plain && dirty[name] {
				data = r.withoutUsersEdits(ctx, step, data, content)
			}
			if !plain || !converts(name, data) {
				store(data)
			} else if ids[i], err = r.hashObject(ctx, "--path="+name, data); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	for i, step := range written {
		if ids[i] == "" {
			ids[i], imported = imported[0], imported[1:]
		}
		fmt.Fprintf(&entries, "%o %s\t%s\x00", step.New.GitMode(), ids[i], step.Path)
	}
	return entries.String(), nil
}

// large is the size past which a file is stored by a process of its own.
const large = 8 << 20

// storeLarge streams a file to git, which is kept from deflating it for long, or in vain.
func (r *Repo) storeLarge(ctx context.Context, name string, file io.Reader, size int64, converts bool) (string, error) {
	const sample = 1 << 20
	var deflated bytes.Buffer
	content := bufio.NewReaderSize(file, sample)
	head, err := content.Peek(sample)
	if err != nil {
		return "", err
	}
	z, _ := flate.NewWriter(&deflated, flate.BestSpeed) // the level is valid
	_, _ = z.Write(head)                                // a Buffer takes every write
	_ = z.Close()
	level := "1"
	if deflated.Len() > sample*9/10 {
		level = "0"
	}
	// Unpacking it, as fast-import does with few objects, would deflate it a second time.
	args := []string{"-c", "core.looseCompression=" + level, "-c", "pack.compression=" + level, "-c", "fastimport.unpackLimit=0"}
	if converts {
		return r.line(ctx, command{args: append(args, "hash-object", "-w", "--stdin", "--path="+name), stdin: content})
	}
	return r.line(ctx, command{args: append(args, importing...), stdin: io.MultiReader(strings.NewReader(fmt.Sprintf(blobStart, size)), content, strings.NewReader(blobEnd))})
}

// With these, fast-import stores a blob and prints its id. Large ones stream, rather than being held for deltas.
const blobStart, blobEnd = "blob\nmark :1\ndata %d\n", "\nget-mark :1\n"

var importing = []string{"fast-import", "--quiet", "--big-file-threshold=1m"}

// dirty lists the files whose content differs from HEAD's.
func (r *Repo) dirty(ctx context.Context) (map[string]bool, error) {
	out, err := r.run(ctx, command{args: []string{"status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules"}})
	names := split(out)
	for i := range names {
		names[i] = names[i][len("XY "):]
	}
	return setOf(names), err
}

// conversions returns a test of whether git might change a file as it stores it.
func (r *Repo) conversions(ctx context.Context, steps []task.Change) (func(name string, data []byte) bool, error) {
	var paths strings.Builder
	for _, step := range steps {
		paths.WriteString(string(step.Path) + "\x00")
	}
	out, err := r.run(ctx, command{args: []string{"check-attr", "-z", "--stdin", "--all"}, stdin: strings.NewReader(paths.String())})
	autoCRLF := slices.ContainsFunc(r.config(), func(s setting) bool { return s.key == "core.autocrlf" && s.value != "false" })
	filtered, text := map[string]bool{}, map[string]bool{}
	for found := strings.Split(out, "\x00"); len(found) >= 3; found = found[3:] {
		switch name, attribute := found[0], found[1]; attribute {
		case "filter", "ident", "working-tree-encoding":
			filtered[name] = true
		case "text", "eol", "crlf":
			text[name] = true
		}
	}
	return func(name string, data []byte) bool {
		return filtered[name] || (autoCRLF || text[name]) && bytes.Contains(data, []byte("\r\n"))
	}, err
}

func (r *Repo) hashObject(ctx context.Context, filter string, data []byte) (string, error) {
	return r.line(ctx, command{args: []string{"hash-object", "-w", "--stdin", filter}, stdin: bytes.NewReader(data)})
}

// fastImport stores what source gives it as objects, and returns their ids in order.
func (r *Repo) fastImport(ctx context.Context, source func(store func([]byte)) error) ([]string, error) {
	stdin, feed := io.Pipe()
	fed := make(chan error, 1)
	go func() {
		w := bufio.NewWriter(feed) // it keeps its first error for Flush
		err := source(func(data []byte) {
			_, _ = fmt.Fprintf(w, blobStart, len(data))
			_, _ = w.Write(data)
			_, _ = w.WriteString(blobEnd)
		})
		_ = feed.CloseWithError(w.Flush())
		fed <- err
	}()
	out, err := r.run(ctx, command{args: importing, stdin: stdin})
	_ = stdin.Close()
	return strings.Fields(out), errors.Join(err, <-fed)
}

// withoutUsersEdits keeps the user's uncommitted work in a file out of the
// commit, unless the task's change builds on it.
func (r *Repo) withoutUsersEdits(ctx context.Context, step task.Change, data []byte, content Content) []byte {
	committed, err := r.run(ctx, command{args: []string{"cat-file", "--filters", "HEAD:" + string(step.Path)}})
	if err != nil {
		return data
	}
	if working, err := content.Load(step.Base); err == nil {
		if merged, ok := patch.Merge(working, data, []byte(committed)); ok {
			return merged
		}
	}
	return data
}
