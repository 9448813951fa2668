package model_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/model"
	"github.com/belay/belay/internal/model/modeltest"
)

func TestOpenSaysWhatIsMissing(t *testing.T) {
	for _, tc := range []struct {
		ref, env string
		kind     model.Kind
		cure     string
	}{
		{"anthropic/claude-opus-5", "", model.Auth, "set ANTHROPIC_API_KEY"},
		{"openai/m", "OPENAI_API_KEY=a\nb", model.Auth, "check OPENAI_API_KEY"},
		{chat, "", model.Invalid, "set BELAY_BASE_URL"},
		{chat, "BELAY_BASE_URL=host:80", model.Invalid, "check BELAY_BASE_URL"},
		{"bedrock/m", "", model.Invalid, "set AWS_REGION"},
		{"vertex/m", "", model.Invalid, "set GOOGLE_CLOUD_PROJECT"},
		{"keyed/m", "", model.Auth, "set MY_KEY"},
		{"odd/m", "", model.Invalid, "use chat, responses"},
		{"nowhere/m", "", model.Invalid, "providers.nowhere.base_url"},
		{"claude", "", model.Invalid, "PROVIDER/NAME"},
		{"claude-opus-5", "", model.Invalid, "perhaps you meant anthropic/claude-opus-5"},
		{"anthropic/", "", model.Invalid, "llama.cpp, lmstudio, vllm, keyed"},
	} {
		w := newWorld(t).set(tc.env)
		w.settings.Providers = map[string]config.Provider{
			"keyed": {BaseURL: w.URL, KeyEnv: "MY_KEY"}, "odd": {BaseURL: w.URL, API: "soap"}, "nowhere": {},
		}
		_, _, err := w.registry().Open(tc.ref)
		holds(t, failure(t, err, tc.kind).Error(), tc.cure)
	}
}

func TestAddressesAsUsersWriteThem(t *testing.T) {
	for _, tc := range []struct{ ref, env, path string }{
		{chat, "BELAY_BASE_URL=http://ADDR", "/chat/completions"},
		{chat, "BELAY_BASE_URL= http://ADDR/v1/\n", "/v1/chat/completions"},
		{chat, "BELAY_BASE_URL=http://ADDR/a/chat/completions?api-version=1", "/a/chat/completions?api-version=1"},
		{ways[1], "ANTHROPIC_BASE_URL=http://ADDR", "/v1/messages"},
		{ways[1], "ANTHROPIC_BASE_URL=http://ADDR/anthropic/v1/", "/anthropic/v1/messages"},
		{ways[3], "GOOGLE_GEMINI_BASE_URL=http://ADDR/v1beta", "/v1beta/models/gemini-3.7-flash:streamGenerateContent?alt=sse"},
		{"ollama/a/b:c", "OLLAMA_HOST=ADDR", "/v1/chat/completions"},
		{"vllm/m", "VLLM_BASE_URL=http://ADDR/v1", "/v1/chat/completions"},
		{"bedrock/arn:aws:bedrock:x/y:0", "", "/model/arn%3Aaws%3Abedrock%3Ax%2Fy%3A0/invoke-with-response-stream"},
		{"vertex/claude-x@20260101", "CLOUD_ML_REGION=eu", "/v1/projects/p/locations/eu/publishers/anthropic/models/claude-x@20260101:streamRawPredict"},
	} {
		w := newWorld(t, modeltest.Say("ok")).connect()
		w.set(strings.Replace(tc.env, "ADDR", strings.TrimPrefix(w.URL, "http://"), 1))
		w.talk(tc.ref).step()
		equal(t, w.last().Path, tc.path)
	}
}

func TestEachKeyGivesPricedTiers(t *testing.T) {
	for provider, env := range map[string][]string{
		"anthropic": {"ANTHROPIC_AUTH_TOKEN=k"}, "openai": {"OPENAI_API_KEY=k"}, "gemini": {"GOOGLE_API_KEY=k"},
		"deepseek": {"DEEPSEEK_API_KEY=k"}, "kimi": {"MOONSHOT_API_KEY=k"}, "doubao": {"ARK_API_KEY=k"},
		"qwen": {"DASHSCOPE_API_KEY=k"}, "openrouter": {"OPENROUTER_API_KEY=k"},
		"bedrock": {"AWS_BEARER_TOKEN_BEDROCK=k", "AWS_REGION=ap-south-1"}, "vertex": {"ANTHROPIC_VERTEX_PROJECT_ID=p"},
	} {
		t.Run(provider, func(t *testing.T) {
			r := newWorld(t).set(env...).registry()
			ref, err := r.Default(t.Context())
			must(t, err)
			standard, flagship, err := r.Tiers(t.Context())
			must(t, err)
			infos, err := r.List(t.Context())
			must(t, err)
			equal(t, []string{ref, infos[0].Ref, infos[1].Ref}, []string{standard, standard, flagship})
			for _, info := range infos {
				equal(t, strings.HasPrefix(info.Ref, provider+"/"), true)
			}
			if provider != "doubao" { // which the catalogue lacks
				equal(t, []bool{infos[0].Assumed, infos[1].Assumed, infos[0].Price.Output < infos[1].Price.Output}, []bool{false, false, true})
			}
		})
	}
}

func TestTiersFromSettings(t *testing.T) {
	for set, want := range map[config.Tiers]config.Tiers{
		{Standard: "ollama/a", Flagship: "openai/b"}: {Standard: "ollama/a", Flagship: "openai/b"},
		{Flagship: "anthropic/b"}:                    {Standard: "anthropic/claude-sonnet-5", Flagship: "anthropic/b"},
		{Standard: "ollama/a"}:                       {Standard: "ollama/a", Flagship: "ollama/a"},
	} {
		w := newWorld(t)
		w.settings.Auto = set
		standard, flagship, err := w.registry().Tiers(t.Context())
		must(t, err)
		equal(t, config.Tiers{Standard: standard, Flagship: flagship}, want)
	}
}

func TestDefault(t *testing.T) {
	w := newWorld(t).set("AWS_REGION=us-east-1", "GOOGLE_CLOUD_PROJECT=p")
	_, err := w.registry().Default(t.Context())
	holds(t, failure(t, err, model.Auth).Error(), "ANTHROPIC_API_KEY", "ollama", "BELAY_BASE_URL")

	for _, tc := range []struct{ env, want string }{
		{"VLLM_BASE_URL=" + w.URL, "vllm/scripted"},
		{"DEEPSEEK_API_KEY=k", "deepseek/deepseek-v4-flash"},
		{"BELAY_BASE_URL=" + w.URL + "/v1", "openai-compatible/scripted"},
	} {
		ref, err := w.set(tc.env).registry().Default(t.Context())
		must(t, err)
		equal(t, ref, tc.want)
	}

	_, err = w.set("BELAY_BASE_URL=" + w.URL + "/down").registry().Default(t.Context())
	holds(t, failure(t, err, model.Invalid).Error(), "--model openai-compatible/NAME")
}

func TestCatalogue(t *testing.T) {
	haiku := model.Info{ContextWindow: 200_000, MaxOutput: 32_000, Images: true, Price: &model.Price{Input: 1, Output: 5, CachedInput: 0.1, CacheWrite: 1.25}}
	for ref, want := range map[string]model.Info{
		"anthropic/claude-haiku-4-5":                            haiku,
		"bedrock/apac.anthropic.claude-haiku-4-5-20251001-v1:0": haiku,
		"vertex/claude-haiku-4-5@20251001":                      haiku,
		"gemini/gemini-3.7-flash":                               {ContextWindow: 1 << 20, MaxOutput: 32_000, Images: true, Price: &model.Price{Input: 0.75, Output: 3.75, CachedInput: 0.075}},
		"kimi/moonshot-v1-8k":                                   {ContextWindow: 8192, MaxOutput: 2048, Price: &model.Price{Input: 0.2, Output: 2}},
		"anthropic/claude-opus-5-9":                             {ContextWindow: 200_000, Assumed: true, MaxOutput: 32_000, Images: true},
		"openai-compatible/gpt-5":                               {ContextWindow: 128_000, Assumed: true, MaxOutput: 32_000, Images: true},
	} {
		_, info, err := newWorld(t).connect().registry().Open(ref)
		must(t, err)
		want.Ref = ref
		equal(t, info, want)
	}
}

func TestSettingsDefineAndCorrect(t *testing.T) {
	w := newWorld(t, read("a.png"), modeltest.Say("ok")).set("MY_KEY=" + key)
	w.settings.Providers = map[string]config.Provider{"mine": {API: "gemini", BaseURL: w.URL, KeyEnv: "MY_KEY", Headers: map[string]string{"X-Team": "a"}}}
	w.settings.Overrides = map[string]config.ModelOverride{"mine/m": {
		ContextWindow: 9000, MaxOutput: 700, Price: &config.Price{Input: 1}, Images: new(false),
		Extra: map[string]any{"generationConfig": map[string]any{"temperature": 0}},
	}}
	infos, err := w.registry().List(t.Context())
	must(t, err)
	equal(t, infos, []model.Info{{Ref: "mine/m", ContextWindow: 9000, MaxOutput: 700, Price: &model.Price{Input: 1}}})

	c := w.talk("mine/m")
	c.MaxOutput = 5000
	c.step(picture)
	c.step()
	holds(t, c.last().Body, `"generationConfig":{"maxOutputTokens":700,"temperature":0}`, "An image is left out")
	equal(t, []string{c.last().Header.Get("X-Team"), c.last().Header.Get("X-Goog-Api-Key")}, []string{"a", key})
}

func TestSettingsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/models.md")
	must(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	w := newWorld(t, modeltest.Say("ok")).set("OPENAI_API_KEY=" + key)
	must(t, yaml.UnmarshalWithOptions([]byte(example), &w.settings, yaml.Strict()))
	w.set("OPENAI_BASE_URL=" + w.URL).talk(w.settings.Auto.Flagship).step()
	holds(t, w.last().Body, `"reasoning":{"effort":"high","summary":"auto"}`)
}

func TestLocalServersGiveTheirRealWindows(t *testing.T) {
	var loaded atomic.Bool
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method+r.URL.Path == "POST/ollama/api/generate" {
			loaded.Store(true)
		}
		running := `{"name":"warm:7b","context_length":32768}`
		if loaded.Load() {
			running += `,{"name":"cold:latest","context_length":4096}`
		}
		_, _ = io.WriteString(w, map[string]string{
			"/ollama/v1/models":       `{"data":[{"id":"nomic-embed-text"},{"id":"cold:latest"},{"id":"warm:7b"}]}`,
			"/ollama/api/ps":          `{"models":[` + running + `]}`,
			"/llama/v1/models":        `{"data":[{"id":"a.gguf","meta":{"n_ctx_train":131072}}]}`,
			"/llama/props":            `{"default_generation_settings":{"n_ctx":2048}}`,
			"/lmstudio/api/v0/models": `{"data":[{"id":"g/g","max_context_length":131072,"loaded_context_length":8000}]}`,
			"/vllm/v1/models":         `{"data":[{"id":"q/q","max_model_len":16000}]}`,
		}[r.URL.Path])
	}))
	defer srv.Close()
	r := newWorld(t).set("OLLAMA_HOST="+srv.URL+"/ollama", "LLAMA_BASE_URL="+srv.URL+"/llama",
		"LMSTUDIO_BASE_URL="+srv.URL+"/lmstudio", "VLLM_BASE_URL="+srv.URL+"/vllm").registry()
	local := func(ref string, window int) model.Info {
		return model.Info{Ref: ref, ContextWindow: window, Assumed: window == 128_000, MaxOutput: window / 4, Price: &model.Price{}, Images: true, Local: true}
	}

	want := []model.Info{
		local("ollama/warm:7b", 32768), local("ollama/cold:latest", 128_000),
		local("llama.cpp/a.gguf", 2048), local("lmstudio/g/g", 8000), local("vllm/q/q", 16000),
	}
	infos, err := r.List(t.Context())
	must(t, err)
	equal(t, infos, want)
	equal(t, loaded.Load(), false)

	for _, want := range slices.Concat(want[2:], []model.Info{local("ollama/cold", 4096)}) {
		info, err := r.Describe(t.Context(), want.Ref)
		must(t, err)
		equal(t, info, want)
	}
}
