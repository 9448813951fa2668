package telegram

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/telegram/telegramtest"
)

func TestConformance(t *testing.T) {
	channeltest.Run(t, Open, func(t testing.TB) channeltest.Service { return telegramtest.New(t) })
}

func TestMessagesOfAGroup(t *testing.T) {
	for fields, want := range map[string]*channel.Incoming{
		`"text":"go on","message_thread_id":3,"reply_to_message":{"from":{"id":1}}`:                         {Text: "go on", Addressed: true},
		`"text":"/stop@Belay_Bot","entities":[{"type":"bot_command","offset":0,"length":15}]`:               {Text: "/stop", Addressed: true},
		`"text":"/stop@other_bot","entities":[{"type":"bot_command","offset":0,"length":15}]`:               nil,
		`"text":"😀 this","entities":[{"type":"text_link","offset":3,"length":4,"url":"https://a.example"}]`: {Text: "😀 this (https://a.example)"},
		`"text":"run ls","entities":[{"type":"code","offset":4,"length":2},{"offset":5,"length":99}]`:       {Text: "run `ls`"},
		`"text":"/stop","forward_origin":{"type":"hidden_user"}`:                                            {Text: "/stop", Forwarded: true},
		`"text":"as the group","sender_chat":{"id":-5}`:                                                     nil,
		`"new_chat_title":"x"`: nil,
		`"caption":"see","photo":[{"file_id":"small"},{"file_id":"large","file_size":9}]`: {Text: "see", Files: []channel.File{{Ref: "large", Name: "photo-7.jpg", Size: 9}}},
	} {
		var u update
		if err := json.Unmarshal([]byte(`{"message":{"message_id":7,"from":{"id":2,"first_name":"Ada"},"chat":{"id":-5,"type":"supergroup"},`+fields+`}}`), &u); err != nil {
			t.Fatal(err)
		}
		got, heard := u.incoming(user{ID: 1, Username: "belay_bot"})
		if heard != (want != nil) {
			t.Errorf("%s: heard is %v", fields, heard)
		} else if heard {
			want.ID, want.Room, want.From = "1/-5/7", "-5", channel.Account{ID: "2", Name: "Ada"}
			if diff := cmp.Diff(*want, got); diff != "" {
				t.Errorf("%s: %s", fields, diff)
			}
		}
	}
}

func TestWhatIsNoToken(t *testing.T) {
	for _, token := range []string{"hunter2", "bot1:hunter2", "1:hunter2/x"} {
		if _, err := Open(func(string) string { return token }); err == nil || !strings.Contains(err.Error(), "BELAY_TELEGRAM_TOKEN") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", token, err)
		}
	}
}
