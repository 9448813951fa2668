package server

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/belay/belay/internal/surface/chat"
)

func (s *Server) openChat(ctx context.Context) (err error) {
	if s.chat, err = chat.Open(ctx, s.desk, filepath.Join(s.team.dir, "rooms")); err == nil {
		s.chat.Replicated = s.clustered()
	}
	return err
}

func (s *Server) chatRoutes() {
	route(s, ScopeRead, "GET /chat", "getChat", "The chat services, and the caller's accounts and rooms", s.getChat)
	route(s, ScopeManage, "POST /chat/codes", "createChatCode", "Make a code that pairs a chat account with the caller", s.createChatCode, status(http.StatusCreated),
		explained("It needs the scope write too. The code works once, within ten minutes, and until the caller makes another."))
	route(s, ScopeManage, "PATCH /chat/accounts/{account}", "changeChatAccount", "Change what a paired account may do", s.changeChatAccount,
		explained("It needs the scope write too."))
	route(s, ScopeManage, "DELETE /chat/accounts/{account}", "unpairChatAccount", "Unpair an account", func(ctx context.Context, c *Caller, in *ChatAccountPath) (none, error) {
		note(ctx, in.Account, nil)
		return none{}, s.chat.Unpair(ctx, c.User, in.Account)
	})
	route(s, ScopeAdmin, "PUT /chat/rooms/{room}", "setChatRoom", "Replace the rules of a shared room", func(ctx context.Context, c *Caller, in *struct {
		ChatRoomPath
		Body chat.RoomRules
	}) (chat.Room, error) {
		note(ctx, in.Room, in.Body)
		return s.chat.SetRoom(ctx, c.User, in.Room, in.Body)
	})
	route(s, ScopeAdmin, "DELETE /chat/rooms/{room}", "resetChatRoom", "Take a room's rules away; its memory and skills stay", func(ctx context.Context, _ *Caller, in *ChatRoomPath) (none, error) {
		note(ctx, in.Room, nil)
		return none{}, s.chat.ResetRoom(ctx, in.Room)
	})
}

// ChatAccountPath names an account.
type ChatAccountPath struct {
	Account string `path:"account" maxLength:"200" doc:"SERVICE:ID"`
}

// ChatRoomPath names a room.
type ChatRoomPath struct {
	Room string `path:"room" maxLength:"100" doc:"SERVICE:ID"`
}

// ChatOverview is all that a user has to do with chats.
type ChatOverview struct {
	Services []chat.Connection `json:"services" nullable:"false"`
	Accounts []chat.Pairing    `json:"accounts" nullable:"false"`
	Rooms    []chat.Room       `json:"rooms" nullable:"false" doc:"Those that the caller has spoken to Belay in. An administrator gets all."`
}

func (s *Server) getChat(ctx context.Context, c *Caller, _ *none) (o ChatOverview, err error) {
	o.Services = s.chat.Connections(ctx)
	if o.Accounts, err = s.chat.Pairings(ctx, c.User); err == nil {
		o.Rooms, err = s.chat.Rooms(ctx, c.User, c.Can(ScopeAdmin))
	}
	return o, err
}

// errLendsWrite keeps a token from giving an account more than it has itself.
var errLendsWrite = refuse(http.StatusForbidden, "scope", "a paired account starts tasks, so this needs the scope %q too", ScopeWrite)

func (s *Server) createChatCode(ctx context.Context, c *Caller, in *struct{ Body chat.Rights }) (chat.Code, error) {
	if !c.Can(ScopeWrite) {
		return chat.Code{}, errLendsWrite
	}
	note(ctx, "", in.Body)
	return s.chat.NewCode(ctx, c.User, in.Body)
}

// RightsChange leaves what it does not name as it is.
type RightsChange struct {
	Approve *bool   `json:"approve,omitempty"`
	Project *string `json:"project,omitempty" doc:"If it is empty, each task gets an empty folder."`
}

func (s *Server) changeChatAccount(ctx context.Context, c *Caller, in *struct {
	ChatAccountPath
	Body RightsChange
}) (chat.Pairing, error) {
	if !c.Can(ScopeWrite) {
		return chat.Pairing{}, errLendsWrite
	}
	note(ctx, in.Account, in.Body)
	return s.chat.Entitle(ctx, c.User, in.Account, func(r *chat.Rights) {
		if in.Body.Approve != nil {
			r.Approve = *in.Body.Approve
		}
		if in.Body.Project != nil {
			r.Project = *in.Body.Project
		}
	})
}
