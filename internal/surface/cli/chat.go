package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat"
	"github.com/belay/belay/internal/surface/server"
)

func (a *app) chat() *cobra.Command {
	cmd := &cobra.Command{
		Use: "chat", Short: "Pair chat accounts, and set up shared rooms", Args: arguments(0, 0),
		Long: `List the chat services, your paired accounts and the shared rooms.
Chats need ` + "`belay serve`" + `, started with a bot's token, such as BELAY_TELEGRAM_TOKEN.`,
		RunE: a.served(func(ctx context.Context, c *belay.Remote, _ []string) error {
			var o server.ChatOverview
			if err := c.Call(ctx, nil, &o, "GET /chat"); err != nil {
				return err
			}
			return a.result(o, func() { a.out.chats(o) })
		}),
	}
	cmd.AddCommand(a.chatPair(), a.chatAccount(), a.chatUnpair(), a.chatRoom(), a.chatHome())
	return cmd
}

func (s *screen) chats(o server.ChatOverview) {
	if len(o.Services) == 0 {
		s.line("No chat service is switched on. Start the server with a bot's token, such as BELAY_TELEGRAM_TOKEN.")
	} else if len(o.Accounts) == 0 {
		defer s.line("You have no paired account. `belay chat pair` makes a code for one.")
	}
	for _, c := range o.Services {
		state := style(green, "connected as "+c.Bot)
		if !c.Connected {
			state = style(yellow, cmp.Or(c.Problem, "connecting"))
		}
		s.line("%s: %s", style(bold, c.Name), state)
	}
	for _, p := range o.Accounts {
		s.pairing(p)
	}
	for _, r := range o.Rooms {
		s.room(r)
	}
}

func worksIn(project string) string { return "works in " + cmp.Or(project, "empty folders") }

func (s *screen) pairing(p chat.Pairing) {
	s.line("Account %s (%s) %s, and %s", style(bold, p.ID), p.Name, worksIn(p.Project), map[bool]string{true: "may approve", false: "may not approve"}[p.Approve])
}

func (s *screen) room(r chat.Room) {
	text := worksIn(r.Project)
	if r.Open {
		text += "; all paired people may steer"
	}
	if len(r.Approvers) > 0 {
		text += "; approvers: " + strings.Join(r.Approvers, ", ")
	}
	s.line("Room %s %s", style(bold, r.ID), text)
}

const projectUsage = "have tasks work in `DIR`, a folder of the server's, and not each in an empty one"

func absolute(dir *string) (err error) {
	if *dir != "" && !strings.HasPrefix(*dir, "/") { // which is a full path on the server, whatever this system is
		*dir, err = filepath.Abs(*dir)
	}
	return err
}

func rightsFlags(cmd *cobra.Command, r *chat.Rights) *cobra.Command {
	cmd.Flags().BoolVar(&r.Approve, "approve", false, "let the account decide on approvals too")
	cmd.Flags().StringVar(&r.Project, "project", "", projectUsage)
	return cmd
}

func (a *app) chatPair() *cobra.Command {
	var rights chat.Rights
	return rightsFlags(&cobra.Command{
		Use: "pair", Short: "Make a code that pairs a chat account with you", Args: arguments(0, 0),
		Example: "  belay chat pair --project . --approve",
		RunE: a.served(func(ctx context.Context, c *belay.Remote, _ []string) error {
			var code chat.Code
			if err := absolute(&rights.Project); err != nil {
				return err
			} else if err := c.Call(ctx, rights, &code, "POST /chat/codes"); err != nil {
				return err
			}
			return a.result(code, func() {
				a.out.line("Send this to the bot in a private chat, within ten minutes. Whoever sends it first acts as you.\n\n  %s\n", style(bold, code.Say))
			})
		}),
	}, &rights)
}

func (a *app) chatAccount() *cobra.Command {
	var rights chat.Rights
	cmd := &cobra.Command{
		Use: "account ACCOUNT", Short: "Change what a paired account may do", Args: arguments(1, 1),
		Example: "  belay chat account telegram:12345 --approve=false --project ~/shop",
	}
	cmd.RunE = a.served(func(ctx context.Context, c *belay.Remote, args []string) error {
		var change server.RightsChange
		if cmd.Flags().Changed("approve") {
			change.Approve = &rights.Approve
		}
		if cmd.Flags().Changed("project") {
			change.Project = &rights.Project
		}
		var p chat.Pairing
		if err := absolute(&rights.Project); err != nil {
			return err
		} else if err := c.Call(ctx, change, &p, "PATCH /chat/accounts/%s", args[0]); err != nil {
			return err
		}
		return a.result(p, func() { a.out.pairing(p) })
	})
	return rightsFlags(cmd, &rights)
}

func (a *app) chatUnpair() *cobra.Command {
	return &cobra.Command{
		Use: "unpair ACCOUNT", Short: "Have an account do nothing, and be told nothing", Args: arguments(1, 1),
		RunE: a.served(func(ctx context.Context, c *belay.Remote, args []string) error {
			if err := c.Call(ctx, nil, nil, "DELETE /chat/accounts/%s", args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"unpaired": args[0]}, func() { a.out.line("Unpaired %s.", args[0]) })
		}),
	}
}

// knownRoom returns a room as the server has it, or with no rules.
func knownRoom(ctx context.Context, c *belay.Remote, id string) (chat.Room, error) {
	var o server.ChatOverview
	err := c.Call(ctx, nil, &o, "GET /chat")
	if i := slices.IndexFunc(o.Rooms, func(r chat.Room) bool { return r.ID == id }); i >= 0 {
		return o.Rooms[i], nil
	}
	return chat.Room{}, err
}

func (a *app) chatRoom() *cobra.Command {
	var given chat.RoomRules
	cmd := &cobra.Command{
		Use: "room ROOM", Short: "Set a shared room's project, and who has a say in others' threads", Args: arguments(1, 1),
		Long:    "Set a shared room's project, and who has a say in others' threads. Say !status to the bot there for its name.\nWhat no flag names stays as it is.",
		Example: "  belay chat room slack:C0123 --project /srv/shop --open --approvers owner",
	}
	f := cmd.Flags()
	f.StringVar(&given.Project, "project", "", projectUsage)
	f.BoolVar(&given.Open, "open", false, "let every paired person steer, answer and stop in others' threads")
	f.StringSliceVar(&given.Approvers, "approvers", nil, "let these `USERS` decide on approvals in others' threads")
	cmd.RunE = a.served(func(ctx context.Context, c *belay.Remote, args []string) error {
		room, err := knownRoom(ctx, c, args[0])
		if err = cmp.Or(err, absolute(&given.Project)); err != nil {
			return err
		}
		if !f.Changed("project") {
			given.Project = room.Project
		}
		if !f.Changed("open") {
			given.Open = room.Open
		}
		if !f.Changed("approvers") {
			given.Approvers = room.Approvers
		}
		var set chat.Room
		if err := c.Call(ctx, given, &set, "PUT /chat/rooms/%s", args[0]); err != nil {
			return err
		}
		return a.result(set, func() { a.out.room(set) })
	})
	return cmd
}

func (a *app) chatHome() *cobra.Command {
	return &cobra.Command{
		Use: "home ROOM", Short: "Print the folder that has a shared room's memory and skills", Args: arguments(1, 1),
		Example: `  home=$(belay chat home slack:C0123) && BELAY_HOME=$home belay memory add --user "We deploy on Tuesdays."`,
		RunE: a.served(func(ctx context.Context, c *belay.Remote, args []string) error {
			room, err := knownRoom(ctx, c, args[0])
			if err != nil {
				return err
			} else if room.Home == "" {
				return fmt.Errorf("%w: no room %q is known, or you are no administrator; say !status to the bot there for its name", belay.ErrInvalid, args[0])
			}
			return a.result(map[string]string{"home": room.Home}, func() { a.out.line("%s", room.Home) })
		}),
	}
}
