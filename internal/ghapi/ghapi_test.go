package ghapi

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/task"
)

func TestAKeyAsPeoplePasteIt(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	der := x509.MarshalPKCS1PrivateKey(key)
	pkcs8, _ := x509.MarshalPKCS8PrivateKey(key)
	text, encode := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: der})), base64.StdEncoding.EncodeToString
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	breaks := func(with string) string { return strings.ReplaceAll(text, "\n", with) }
	for name, pasted := range map[string]string{
		"as it is": text, "CRLF": breaks("\r\n"), "escaped": breaks(`\n`), "escaped twice": breaks(`\\n`), "in quotes": `"` + breaks(`\r\n`) + `"`,
		"spaces": breaks(" "), "one line": breaks(""), "indented": breaks("\n    "), "BOM": "\ufeff" + text, "UTF-16": wide,
		"base64": encode([]byte(text)), "wrapped base64": regexp.MustCompile(".{76}").ReplaceAllString(encode([]byte(text)), "$0\n"), "base64 of UTF-16": encode([]byte(wide)),
		"no head": encode(der), "PKCS 8": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8})),
	} {
		if got, err := ParseKey([]byte(pasted)); err != nil || !got.Equal(key) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, bad := range []string{"", "/no/such.pem", text[:len(text)/2], "SHA256:" + encode(der[:32])} {
		if _, err := ParseKey([]byte(bad)); err == nil {
			t.Errorf("%q passes for a key", bad)
		}
	}
}

func TestSitesAndRepositories(t *testing.T) {
	for address, api := range map[string]string{
		"": "https://api.github.com", "https://GitHub.com/": "https://api.github.com", "https://acme.ghe.com": "https://api.acme.ghe.com",
		"https://git.acme.org/": "https://git.acme.org/api/v3", "https://git.acme.org/api/v3": "https://git.acme.org/api/v3",
	} {
		if got := SiteAt(address).API; got != api {
			t.Errorf("%q has its API at %s", address, got)
		}
	}
	for address, want := range map[string]Repo{
		"https://github.com/a/b": "a/b", "https://GITHUB.com/a/b.js.git/": "a/b.js", "git@github.com:a/b.git": "a/b", "ssh://git@github.com:22/a/b": "a/b",
		"http://github.com/a/b": "", "https://github.com.example.org/a/b": "", "https://github.com@example.org/a/b": "", "https://github.com:8443/a/b": "",
		"https://github.com/a/..": "", "https://github.com/a/b/c": "", "https://github.com/a/b%3Fc": "",
	} {
		if got, _ := SiteAt("").Repo(address); got != want {
			t.Errorf("%s is %q", address, got)
		}
	}
}

func TestRateLimits(t *testing.T) {
	now := time.Unix(1000, 0)
	theirs := time.Unix(5000, 0).UTC().Format(http.TimeFormat)
	q := &quota{}
	for _, c := range []struct {
		status  int
		header  http.Header
		message string
		wait    time.Duration
		refused bool
	}{
		{403, http.Header{"X-Ratelimit-Remaining": {"7"}}, "Resource not accessible", 0, false},
		{200, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"5030"}, "Date": {theirs}}, "", 30 * time.Second, false},
		{403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1010"}}, "", 10 * time.Second, true},
		{429, http.Header{"Retry-After": {"5"}}, "", 5 * time.Second, true},
		{403, nil, "You have exceeded a secondary rate limit", time.Minute, true},
		{429, nil, "", 2 * time.Minute, true},
	} {
		q.until = now
		if err := q.note(c.status, c.header, c.message, now); (err != nil) != c.refused || q.until.Sub(now) != c.wait {
			t.Errorf("%+v: got %v, and a wait of %v", c, err, q.until.Sub(now))
		}
	}
}

func TestNothingIsSentDuringALimitOrToAnotherHost(t *testing.T) {
	var asked []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch asked = append(asked, r.URL.Path); r.URL.Path {
		case "/api/v3/list":
			w.Header().Set("Link", `<http://`+r.Host+`/elsewhere>; rel="next"`)
		case "/api/v3/moved":
			http.Redirect(w, r, "/api/v3/list", http.StatusMovedPermanently)
		case "/api/v3/echo":
			http.Error(w, `{"message":"`+r.Header.Get("Authorization")+`"}`, http.StatusUnauthorized)
		default:
			w.Header().Set("X-Ratelimit-Remaining", "0")
			w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
		}
		_, _ = w.Write([]byte("[]"))
	}))
	defer site.Close()
	ctx := context.Background()
	a, _ := Client{Site: SiteAt(site.URL), Token: "ghp_secret"}.Itself()
	var errs []error
	for _, err := range List[int](ctx, a, "/list", nil) {
		errs = append(errs, err)
	}
	for _, route := range []string{"POST /moved", "GET /echo", "GET /last", "GET /more"} {
		errs = append(errs, a.Do(ctx, route, nil, nil))
	}
	said := errors.Join(errs...).Error()
	if fmt.Sprint(asked) != "[/api/v3/list /api/v3/moved /api/v3/echo /api/v3/last]" || !regexp.MustCompile(`(?s)outside.*301.*\[the token].*rate limit`).MatchString(said) || Remaining()["token"] != 0 {
		t.Errorf("it asked for %v, and said: %s", asked, said)
	}
}

func TestInertTextSetsNothingOff(t *testing.T) {
	potent := regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|&#|&commat;|<[!/a-z]|!\[|\[skip ci|(fix|close)\w*:? https://\S+/issues/`)
	pieces := rapid.SampledFrom([]string{"@", "ada", "#", "12", "GH-", "&", "commat;", "<", "!", "--", "[", "skip ci]", "Fixes ", "close: ", "https://github.com/a/b/issues/1", "`", " ", "\n", "\x00"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		got := Inert(text)
		if potent.MatchString(got) || strings.ReplaceAll(got, joiner, "") != strings.ReplaceAll(text, "\x00", "") {
			t.Fatalf("got %q", got)
		}
	})
	if plain := "# Title\n\nFix `a < b`, see https://example.org/x."; Inert(plain) != plain {
		t.Errorf("got %q", Inert(plain))
	}
	if got := Block("````\nx") + Code("a`b"); got != "`````\n````\nx\n`````"+"`` a`b ``" {
		t.Errorf("got %q", got)
	}
}

func TestAReportFits(t *testing.T) {
	long := strings.Repeat("@a\n", 1<<18)
	r := &task.Receipt{}
	for range 100 {
		r.Checks = append(r.Checks, task.Check{Kind: task.ByCommand, Command: long, Output: long, Exit: 1})
	}
	got := Report(task.Summary{Goal: task.Goal{Verify: []string{"x"}}, Receipt: r, Answer: long}, "abc", true)
	if n := len([]rune(got)); n > MaxText-1000 || !strings.HasPrefix(got, "**Not verified.**") {
		t.Errorf("it has %d characters, and begins with %.50q", n, got)
	}
}
