package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
)

// withList gives a command that lists things a subcommand that does the same.
func withList(cmd *cobra.Command, more ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List them", Args: cmd.Args, RunE: cmd.RunE})
	cmd.AddCommand(more...)
	return cmd
}

func (a *app) permissions() *cobra.Command {
	return withList(&cobra.Command{
		Use: "permissions", Short: "List and revoke what tasks are allowed", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			list, err := c.Permissions(ctx)
			return errors.Join(err, a.result(list, func() { a.out.permissions(list) }))
		}),
	}, &cobra.Command{
		Use: "revoke RULE", Aliases: []string{"rm"}, Short: "Take back every answer for a rule, or the trust in a project", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error { return a.revoke(ctx, c, args[0]) }),
	})
}

func (a *app) revoke(ctx context.Context, c belay.Client, rule string) error {
	revoked, err := c.Revoke(ctx, rule)
	if err != nil {
		return err
	}
	return a.result(revoked, func() {
		a.out.line("Revoked:")
		a.out.permissions(revoked)
	})
}

func (s *screen) permissions(list []belay.Permission) {
	if len(list) == 0 {
		s.line("There are no rules or answers, so every host needs your approval.")
		return
	}
	rows := [][]styled{{{dim, "RULE"}, {dim, "EFFECT"}, {dim, "FOR"}, {dim, "BY"}}}
	for _, p := range list {
		rows = append(rows, []styled{{"", strings.TrimSpace(p.Rule + " " + brief(p.Detail, 40))}, {"", p.Effect}, {"", strings.TrimSpace(p.Scope + " " + p.Task)}, {"", p.By}})
	}
	s.table(rows)
}

func (a *app) trust() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use: "trust", Short: "Let all of this project's settings count, until they change", Args: arguments(0, 0),
		Long: "Let all of this project's " + config.ProjectFile + " and " + config.ServersFile + ` count, until they change.
Until then they can only add checks and lower limits. Trusted, they can name models, hosts, servers, mounts and the sandbox.`,
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			root, t, err := c.Trust(ctx, ".")
			switch {
			case revoke && root != "":
				return a.revoke(ctx, c, root)
			case err != nil:
				return err
			case t.Text == "":
				return fmt.Errorf("%s has no %s to trust; `belay init` makes one", root, config.ProjectFile)
			}
			if a.err.block("  ", cyan, t.Text); a.attended() && !a.confirm(ctx, "trust these settings?") {
				return exitStatus(exitFailure)
			}
			if err := c.Vouch(ctx, root, t); err != nil {
				return err
			}
			return a.result(map[string]string{"project": root, "digest": t.Digest}, func() { a.out.line("Trusted these settings of %s.", root) })
		}),
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "stop trusting them")
	return cmd
}

// askTrustAgain offers to trust settings that have changed since they were trusted.
func (a *app) askTrustAgain(ctx context.Context, c belay.Client) error {
	if !a.attended() {
		return nil
	}
	root, t, err := c.Trust(ctx, ".")
	if err != nil || !t.Changed || len(t.NeedsTrust) == 0 {
		return err
	}
	a.err.line("%s has changed since you trusted it:", strings.Join(t.Files, " or "))
	if a.err.block("  ", cyan, t.Text); a.confirm(ctx, "trust these settings?") {
		return c.Vouch(ctx, root, t)
	}
	return ctx.Err()
}

func (a *app) secret() *cobra.Command {
	return withList(&cobra.Command{
		Use: "secret", Short: "Keep values that tasks may use for one host, but never see", Args: arguments(0, 0),
		RunE: a.with(func(_ context.Context, c belay.Client, _ []string) error {
			secrets, err := c.Secrets().List()
			if err != nil {
				return err
			}
			rows := [][]styled{{{dim, "NAME"}, {dim, "HOSTS"}}}
			for _, s := range secrets {
				rows = append(rows, []styled{{"", s.Name}, {"", strings.Join(s.Hosts, " ")}})
			}
			return a.result(append([]belay.Secret{}, secrets...), func() {
				if len(secrets) == 0 {
					a.out.line("There are no secrets; `belay secret set NAME --host HOST` stores one.")
					return
				}
				a.out.table(rows)
			})
		}),
	}, a.setSecret(), &cobra.Command{
		Use: "rm NAME", Aliases: []string{"remove"}, Short: "Delete a secret", Args: arguments(1, 1),
		RunE: a.with(func(_ context.Context, c belay.Client, args []string) error {
			if err := c.Secrets().Remove(args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"removed": args[0]}, func() { a.out.line("Removed %s.", args[0]) })
		}),
	})
}

func (a *app) setSecret() *cobra.Command {
	var (
		hosts     []string
		noKeyring bool
	)
	cmd := &cobra.Command{
		Use: "set NAME", Short: "Store a secret, which is read from the terminal or stdin", Args: arguments(1, 1),
		Long: `Store a secret, which is read from the terminal or stdin.
In a sandbox the variable NAME holds a placeholder, which becomes the value in requests to HOST.`,
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			value, err := a.readSecret(ctx)
			if err != nil {
				return err
			}
			set := c.Secrets().Set
			if noKeyring {
				set = c.Secrets().SetInFile
			}
			where, err := set(args[0], value, hosts)
			if err != nil {
				return err
			}
			if len(value) < 16 && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) }) {
				a.err.line("%s the value is a plain word, and the model will see a placeholder wherever that word stands", style(yellow, "note:"))
			}
			return a.result(map[string]any{"name": args[0], "hosts": hosts, "stored_in": where}, func() {
				a.out.line("Stored %s in %s, for %s.", args[0], where, strings.Join(hosts, " and "))
			})
		}),
	}
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "the `HOST` that may receive it; repeatable")
	cmd.Flags().BoolVar(&noKeyring, "no-keyring", false, "keep it in a file that only you can read, even if there is a keyring")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if len(hosts) == 0 {
			return errors.New("name the host that may receive it, as in --host api.example.org")
		}
		return nil
	}
	return cmd
}

func (a *app) readSecret(ctx context.Context) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return readText(ctx, "-")
	}
	return a.readLine(ctx, "value (not shown)", true)
}
