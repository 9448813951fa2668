package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay/belay/internal/near"
)

// otherNames has, for some commands, what other programs call them.
var otherNames = map[string][]string{
	"run": {"exec", "start", "new"}, "resume": {"continue"}, "pause": {"stop"}, "cancel": {"stop", "kill", "abort"}, "serve": {"web", "ui", "workbench"},
	"ls": {"status", "tasks", "ps"}, "show": {"status", "outputs"}, "apply": {"merge"}, "unapply": {"undo", "revert"}, "rm": {"delete", "remove"},
	"doctor": {"config", "settings"},
}

// arguments accepts from least to most arguments, and otherwise shows the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.CommandPath(), cmd.Name()) + cmd.Use
		switch {
		case len(args) == 0 && least > 0 && strings.HasPrefix(cmd.Use, cmd.Name()+" ID"):
			return fmt.Errorf("too few arguments for `%s`; the ID of the newest task is last", usage)
		case len(args) < least:
			return fmt.Errorf("too few arguments for `%s`", usage)
		case most < 0 || len(args) <= most:
			return nil
		case most > 0:
			return fmt.Errorf("too many arguments for `%s`; put text with spaces or a * in quotes", usage)
		case !cmd.HasSubCommands():
			return fmt.Errorf("`%s` takes no arguments", usage)
		}
		var names []string
		for _, sub := range cmd.Commands() {
			names = append(names, sub.Name())
		}
		if meant, likely := near.Word(args[0], names); likely {
			return fmt.Errorf("`%s` has no command %q; perhaps you meant %s", usage, args[0], meant)
		}
		return fmt.Errorf("`%s` has no command %q, but only %s", usage, args[0], strings.Join(names, ", "))
	}
}

// unknownCommand is for a word that the program was given in place of a command.
func unknownCommand(root *cobra.Command, word string) error {
	meant := slices.Compact(root.SuggestionsFor(word))
	if root.Flags().Lookup(word) != nil && len(meant) == 0 {
		meant = []string{"--" + word}
	}
	if len(meant) > 0 {
		return fmt.Errorf("unknown command %q; perhaps you meant %s", word, strings.Join(meant, " or "))
	}
	return fmt.Errorf("unknown command %q; put a prompt in quotes, or after --", word)
}

// flagError gives what the library says of a flag its cure.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		typed, short := unknown.GetSpecifiedName(), unknown.GetSpecifiedShortnames()
		if short != "" { // -verify, with one dash
			typed, _, _ = strings.Cut(short, "=")
		}
		if meant, likely := near.Word(typed, names); likely {
			return fmt.Errorf("%w; perhaps you meant --%s", err, meant)
		} else if short != "" {
			return fmt.Errorf("%w; spell a flag out, and put -- before a command or a text that has dashes", err)
		}
	}
	if text, _, ok := strings.Cut(err.Error(), ": strconv."); ok {
		return errors.New(text + ": write a plain number")
	} else if text, _, ok := strings.Cut(err.Error(), ": time: "); ok {
		return errors.New(text + ": write it with a unit, as in 90s, 30m or 48h")
	}
	return err
}
