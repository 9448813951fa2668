package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay/belay/internal/surface/cli"
)

func belayTree() *cobra.Command { return cli.Tree(cli.Edition{Name: "belay"}) }

func commandsPage() string {
	p, root := newPage("Commands", "internal/surface/cli"), belayTree()
	p.block("`belay COMMAND --help` prints the same. Every command takes `--json`, and prints its result so.")
	for _, group := range root.Groups() {
		var rows [][]string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				rows = append(rows, []string{section("", cmd.CommandPath()), prose(cmd.Short)})
			}
		}
		p.table(rows, strings.ToLower(group.ID), "what it does")
	}
	run, _, _ := root.Find([]string{"run"})
	describe(p, root, run)
	for _, cmd := range cli.Tree(cli.Edition{Name: "belay-cluster", Works: true}).Commands() {
		if !slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == cmd.Name() }) {
			describe(p, cmd, run)
		}
	}
	return p.String()
}

// describe adds a command and those below it. One that has most of run's flags only names those.
func describe(p *page, cmd, run *cobra.Command) {
	p.block("%s %s", strings.Repeat("#", max(2, len(strings.Fields(cmd.CommandPath())))), cmd.CommandPath())
	p.block("%s", code(strings.TrimSuffix(cmd.CommandPath(), cmd.Name())+cmd.Use))
	if len(cmd.Aliases) > 0 {
		p.block("It is also called %s.", codes(cmd.Aliases))
	}
	if strings.Contains(cmd.Long, "\n ") || strings.Contains(cmd.Long, "\n\t") { // it is laid out for a terminal
		p.block("```text\n%s\n```", strings.TrimSpace(cmd.Long))
	} else if p.block("%s", prose(cmd.Long)); cmd.Long == "" {
		p.block("%s.", prose(cmd.Short))
	}
	rows, runs := flagRows(cmd), flagRows(run)
	own := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool {
		return slices.ContainsFunc(runs, func(other []string) bool { return slices.Equal(row, other) })
	})
	if cmd != run && len(rows)-len(own) > len(runs)/2 {
		var lacking []string
		run.Flags().VisitAll(func(f *pflag.Flag) {
			if same := cmd.Flag(f.Name); !f.Hidden && (same == nil || same.Hidden) {
				lacking = append(lacking, "--"+f.Name)
			}
		})
		if rows = own; lacking == nil {
			p.block("It takes the flags of %s.", section("", run.CommandPath()))
		} else {
			p.block("It takes the flags of %s, but for %s.", section("", run.CommandPath()), codes(lacking))
		}
	}
	p.table(rows, "flag", "default", "meaning")
	if cmd.HasExample() {
		p.block("```sh%s\n```", strings.ReplaceAll("\n"+strings.TrimRight(cmd.Example, "\n"), "\n  ", "\n"))
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			describe(p, sub, run)
		}
	}
}

func flagRows(cmd *cobra.Command) (rows [][]string) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := code(strings.TrimSpace("--" + f.Name + " " + value))
		if f.Shorthand != "" {
			name = code("-"+f.Shorthand) + ", " + name
		}
		rows = append(rows, []string{name, code(flagDefault(f)), prose(usage)})
	})
	return rows
}

// flagDefault is "" for a flag that changes nothing unless it is given.
func flagDefault(f *pflag.Flag) string {
	if slices.Contains([]string{"0", "0s", "false", "[]"}, f.DefValue) {
		return ""
	}
	return f.DefValue
}
