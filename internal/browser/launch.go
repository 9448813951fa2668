package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/guest"
)

// program is Chromium's name in the sandbox.
const program = "chromium"

const install = "Install it with `apt install chromium`, `dnf install chromium` or Google Chrome's package (in the image, " +
	"if the sandbox is a container), or set BELAY_CHROMIUM to its path. A snap cannot run in the sandbox."

// nowhere has a port that Chromium refuses to dial. Services that cannot be switched off are sent there.
const nowhere = "http://127.0.0.1:1/"

const preferences = `{"credentials_enable_service":false,"profile":{"password_manager_leak_detection":false},` +
	`"autofill":{"profile_enabled":false,"credit_card_enabled":false},"safebrowsing":{"enabled":false},"signin":{"allowed":false},` +
	`"net":{"network_prediction_options":2},"alternate_error_pages":{"enabled":false},"search":{"suggest_enabled":false},` +
	`"browser":{"enable_spellchecking":false},"spellcheck":{"dictionaries":[],"dictionary":""},"translate":{"enabled":false},` +
	`"plugins":{"always_open_pdf_externally":true},"https_only_mode_enabled":false,` +
	`"session":{"restore_on_startup":1}}` // which is what keeps session cookies

func flags(place act.Place) []string {
	list := []string{
		"--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--no-default-browser-check",
		"--disable-gpu", "--disable-dev-shm-usage", "--mute-audio", "--hide-scrollbars", "--password-store=basic", "--use-mock-keychain",
		"--disable-smooth-scrolling", "--disable-back-forward-cache", "--disable-hang-monitor", "--deny-permission-prompts",
		"--allow-pre-commit-input", "--hide-crash-restore-bubble", "--disable-prompt-on-repost",
		// Chromium asks nothing of the outside for itself.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--no-pings",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-field-trial-config", "--disable-domain-reliability", "--disable-client-side-phishing-detection",
		"--component-updater=url-source=" + nowhere, "--gaia-url=" + nowhere, "--gcm-checkin-url=" + nowhere,
		"--disable-features=AimEnabled,AutofillServerCommunication,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter," +
			"NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Translate," +
			// These only cost time or memory where nobody looks.
			"DeferRendererTasksAfterInput,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
		"--enable-features=WebMCP", "--enable-blink-features=ComputedAccessibilityInfo",
	}
	if place.Proxy != "" {
		// Its own sandbox needs namespaces, which ours refuses.
		list = append(list, "--no-sandbox", "--proxy-server="+place.Proxy, "--proxy-bypass-list=<-loopback>")
	}
	if len(place.Trust) > 0 {
		list = append(list, "--ignore-certificate-errors-spki-list="+strings.Join(place.Trust, ","))
	}
	return list
}

// findLine is a line of shell that prints the path of a Chromium, or fails.
func findLine(getenv func(string) string) string {
	names := `chromium chromium-browser google-chrome-stable google-chrome ` +
		`'/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' /Applications/Chromium.app/Contents/MacOS/Chromium`
	if named := getenv("BELAY_CHROMIUM"); named != "" {
		names = guest.Quote(named)
	}
	return `(for name in ` + names + `; do found=$(command -v "$name") && test -x "$found" && echo "$found" && exit; done; exit 1)`
}

// Describe gives the path of a sandbox's Chromium, or says how to get one.
func Describe(ctx context.Context, box act.Sandbox, getenv func(string) string) string {
	path, err := find(ctx, box, getenv)
	if err != nil {
		return fmt.Sprintf("%v; only the browser's tools need it. %s", err, install)
	}
	return path
}

func find(ctx context.Context, box act.Sandbox, getenv func(string) string) (string, error) {
	path, exit, err := box.Run(ctx, findLine(getenv))
	if err == nil && exit != 0 {
		err = &act.Refusal{Code: "not_installed", Message: cmp.Or(getenv("BELAY_CHROMIUM"), "Chromium") + " was not found in the sandbox", Suggestion: install}
	}
	return strings.TrimSpace(path), err
}

// launchLine starts Chromium with its pipes as standard input and output. The locks
// and the tabs of the profile's last run go first: no page is loaded unasked.
// It makes a socket in TMPDIR, whose path must be short.
func launchLine(path string, place act.Place) string {
	words := []string{guest.Quote(path)}
	for _, flag := range flags(place) {
		words = append(words, guest.Quote(flag))
	}
	return fmt.Sprintf(`test ${#TMPDIR} -lt 50 || export TMPDIR=/tmp
profile=%s; mkdir -p "$profile/Default" && cd "$profile" && rm -rf Singleton* Default/Sessions* &&
printf %%s %s > Default/Preferences &&
exec %s $(test "$(id -u)" = 0 && echo --no-sandbox) --user-data-dir="$profile" 3<&0 4>&1 </dev/null >&2`,
		act.QuotePath(place.Home+"/profile"), guest.Quote(preferences), strings.Join(words, " "))
}

// notStarted explains why a Chromium never answered.
func notStarted(ctx context.Context, place act.Place, cause error) error {
	said, err := place.End(ctx, program)
	if err != nil {
		return errors.Join(cause, err)
	}
	said = strings.TrimSpace(said)
	return &act.Refusal{
		Code: "not_started", Message: "Chromium did not start: " + cmp.Or(strings.ToValidUTF8(said[max(0, len(said)-600):], ""), cause.Error()),
		Suggestion: "Try once more. If it fails again, tell the user. " + install,
	}
}
