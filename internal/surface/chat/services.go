package chat

import (
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/discord"
	"github.com/belay/belay/internal/surface/chat/feishu"
	"github.com/belay/belay/internal/surface/chat/slack"
	"github.com/belay/belay/internal/surface/chat/telegram"
)

// services has all that there are, by the name that their accounts and rooms begin with.
func services() map[string]channel.Opener {
	return map[string]channel.Opener{
		"discord":  discord.Open,
		"feishu":   feishu.Open,
		"slack":    slack.Open,
		"telegram": telegram.Open,
	}
}
