package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

func writePackage(dir string) error {
	root, completions := belayTree(), filepath.Join(dir, "completions")
	return errors.Join(
		os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "belay.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "belay.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "belay.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "belay.ps1")),
		os.MkdirAll(filepath.Join(dir, "man"), 0o755),
		writeMan(filepath.Join(dir, "man"), root, map[*pflag.Flag]bool{}),
	)
}

// writeMan writes the pages of a command and of those below it. Cobra reads their texts
// as Markdown, so it escapes them, and notes the flags that it has done so for.
func writeMan(dir string, cmd *cobra.Command, escaped map[*pflag.Flag]bool) error {
	escape := strings.NewReplacer("*", `\*`, "_", `\_`, "~", `\~`, "<", `\<`).Replace
	cmd.DisableAutoGenTag, cmd.Long = true, escape(cmd.Long)
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if escaped[f] {
			return
		}
		if value, _ := pflag.UnquoteUsage(f); value != "" && flagDefault(f) == "" {
			f.DefValue = value // or the page would have --max-steps=0
		}
		f.Usage, escaped[f] = escape(f.Usage), true
	})
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is a right one
	err := errors.Join(doc.GenMan(cmd, &doc.GenManHeader{Source: "Belay", Manual: "Belay Manual"}, w), w.Close())
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1.gz"), packed.Bytes(), 0o644))
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writeMan(dir, sub, escaped))
		}
	}
	return err
}
