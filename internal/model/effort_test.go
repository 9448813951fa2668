package model_test

import (
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/task"
)

func TestEffortIsSaidInEachProvidersWords(t *testing.T) {
	for _, tc := range []struct{ ref, effort, want string }{
		{chat, "low", `"reasoning_effort":"low"`},
		{chat, "max", `"reasoning_effort":"high"`},
		{"anthropic/claude-sonnet-5", "max", `"output_config":{"effort":"max"}`},
		{"openai/gpt-5.6-terra", "medium", `"reasoning":{"effort":"medium","summary":"auto"}`},
		{"gemini/gemini-3.7-flash", "max", `"thinkingLevel":"high"`},
	} {
		c := start(t, tc.ref, read("a"), modeltest.Say("ok"))
		c.step()
		lacks(t, c.last().Body, "ffort")
		c.Effort = task.Effort(tc.effort)
		c.step()
		holds(t, c.last().Body, tc.want)
		equal(t, modeltest.PrefixBreaks(c.Requests()), 0)
	}
}

func TestARefusedEffortIsLeftOut(t *testing.T) {
	c := start(t, chat, modeltest.Give(modeltest.Answer{Status: 400, Body: `{"error":{"message":"Unrecognized request argument supplied: reasoning_effort"}}`}), modeltest.Say("ok"))
	c.Effort = "high"
	equal(t, c.step().Text, "ok")
	lacks(t, c.last().Body, "reasoning_effort")
}

func TestAUserShowsAPicture(t *testing.T) {
	for _, ref := range ways {
		c := start(t, ref, modeltest.Say("ok"))
		c.Messages[0].Images = []task.Image{{MediaType: "image/png", Blob: "one"}, {MediaType: "image/png", Blob: "lost"}}
		c.step()
		equal(t, c.last().Messages[0].Images, 1)
		holds(t, c.last().Last(), "Go.", "could not be loaded")
	}
}
