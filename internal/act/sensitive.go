package act

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/policy"
)

// words has what the controls for each deed are called. A word of a script that has spaces counts only whole.
var words = [...]struct {
	deed policy.Deed
	list string
}{
	{policy.Pay, "pay|payment|buy|purchase|checkout|check out|place order|place your order|order now|complete order|donate|subscribe|transfer|book now|upgrade|" +
		"bezahlen|kaufen|bestellen|überweisen|payer|acheter|commander|pagar|comprar|paga|acquista|betalen|kopen|zapłać|kup|öde|оплатить|купить|заказать|" +
		"支付|付款|购买|購買|下单|下單|提交订单|结算|結帳|转账|支払|購入|注文|決済|결제|구매|주문|ادفع|شراء|भुगतान|खरीदें"},
	{policy.Delete, "delete|remove|erase|destroy|discard|trash|revoke|terminate|deactivate|unsubscribe|close account|" +
		"löschen|entfernen|supprimer|effacer|eliminar|borrar|excluir|apagar|remover|elimina|verwijderen|usuń|sil|удалить|" +
		"删除|刪除|移除|注销|清空|削除|삭제|حذف|हटाएं"},
	{policy.SignIn, "sign in|signin|log in|login|log on|sign up|signup|register|authorize|authorise|continue with|" +
		"anmelden|einloggen|registrieren|se connecter|connexion|iniciar sesión|entrar|accedi|inloggen|zaloguj|giriş|войти|" +
		"登录|登入|注册|註冊|授权|ログイン|サインイン|로그인|الدخول|लॉगिन"},
	{policy.Send, "send|submit|post|publish|reply|share|invite|confirm|approve|merge|deploy|save|apply|" +
		"senden|absenden|abschicken|bestätigen|speichern|envoyer|publier|confirmer|valider|enregistrer|enviar|publicar|confirmar|guardar|salvar|invia|conferma|" +
		"verzenden|versturen|wyślij|gönder|отправить|подтвердить|сохранить|发送|發送|傳送|提交|发布|發佈|确认|確認|确定|保存|送信|投稿|보내기|전송|제출|확인|إرسال|भेजें"},
}

// Deed says what an action would amount to outside the sandbox, or returns "" if it seems to
// commit nobody to anything. It goes by the form's structure first, and then by names.
func (a Action) Deed() policy.Deed {
	key := strings.ToLower(a.Text[strings.LastIndex(a.Text, "+")+1:])
	enter := a.Kind == Key && (strings.HasSuffix(key, "enter") || key == "return") || a.Kind == Type && a.Host && strings.ContainsAny(a.Text, "\r\n")
	switch {
	case a.Kind == Upload:
		return policy.Upload
	case a.Kind == Script, a.Kind == Call, a.Kind == Dialog: // a page's word that its tool only reads grants nothing
		return cmp.Or(named(a.Target.Label), policy.Send)
	case a.Submits, enter && (a.Target.takesText() || a.Target.Role == "" || a.Text != "Enter"):
		return a.submission()
	case a.Kind == Type, a.Kind == Key && a.Target.takesText():
		return a.Target.guards()
	case a.Kind == Key && (key == "delete" || key == "backspace"):
		return policy.Delete
	case a.Kind == Click, enter, a.Kind == Key && (key == " " || key == "space"):
		return a.press()
	}
	return ""
}

// Browses reports whether an action only looks, or moves on to another page.
func (a Action) Browses() bool {
	return slices.Contains([]Kind{Look, Open, Scroll, Hover}, a.Kind) || a.Kind == Click && a.Target.Role == "link" && a.Deed() == ""
}

func (a Action) submission() policy.Deed {
	if deed := cmp.Or(a.Target.guards(), a.formGuards()); deed != "" {
		return deed
	}
	button := a.Target
	if i := slices.IndexFunc(a.Form, func(t Target) bool { return t.Role == "button" }); i >= 0 && button.takesText() {
		button = a.Form[i] // Enter presses the first
	}
	fields := slices.DeleteFunc(append(slices.Clone(a.Form), a.Target), func(t Target) bool { return !t.takesText() })
	if len(fields) > 0 && !slices.ContainsFunc(fields, func(t Target) bool { return !t.searches() }) && !strings.EqualFold(a.Method, "post") {
		return ""
	}
	return cmp.Or(named(button.Label, button.Field), policy.Send)
}

// press judges a click that sends no form by itself. A script may do so for it.
func (a Action) press() policy.Deed {
	t := a.Target
	deed := named(t.Label, t.Field)
	_, leads := HostOf(a.URL)
	switch {
	case t.takesText(), t.isChoice():
		return ""
	case t.Role == "link" && leads && !strings.HasSuffix(a.URL, "#"):
		if deed != policy.Delete && deed != policy.Pay { // it only leads to the form
			return ""
		}
	case t.Role == "button" && a.formGuards() != "":
		return a.formGuards()
	case t.Role == "button" && slices.ContainsFunc(a.Form, func(f Target) bool { return f.takesText() && f.Value != "" && !f.searches() }),
		!strings.ContainsFunc(t.Label, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }): // an icon could be anything
		return cmp.Or(deed, policy.Send)
	}
	return deed
}

func (a Action) formGuards() (deed policy.Deed) {
	for _, field := range a.Form {
		if deed != policy.Pay {
			deed = cmp.Or(field.guards(), deed)
		}
	}
	return deed
}

// guards says whether a field takes a card or a credential.
func (t Target) guards() policy.Deed {
	hint := strings.ToLower(t.Autocomplete)
	switch {
	case strings.Contains(hint, "cc-"), t.takesText() && says("card number|cardnumber|ccnumber|cc number|cvc|cvv|iban|卡号|カード番号|카드 번호", t.Label, t.Field):
		return policy.Pay
	case t.Input == "password", strings.Contains(hint, "-password"), strings.Contains(hint, "one-time-code"):
		return policy.SignIn
	}
	return ""
}

// Secret reports whether what is entered in a field must be kept out of receipts and requests.
func (t Target) Secret() bool { return t.guards() != "" }

func (t Target) searches() bool {
	return t.Role == "searchbox" || t.Input == "search" || t.Field == "q"
}

func named(names ...string) policy.Deed {
	for _, w := range words {
		if says(w.list, names...) {
			return w.deed
		}
	}
	return ""
}

func says(list string, names ...string) bool {
	text := " " + spaced(strings.Join(names, " | ")) + " "
	for word := range strings.SplitSeq(list, "|") {
		if first := []rune(word)[0]; unicode.In(first, unicode.Latin, unicode.Cyrillic) {
			word = " " + word + " "
		}
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// spaced turns "btn_placeOrder" into "btn place order".
func spaced(name string) string {
	var out strings.Builder
	last := ' '
	for _, r := range name {
		switch {
		case unicode.Is(unicode.Cf, r): // invisible
			continue
		case !unicode.In(r, unicode.L, unicode.M):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(last):
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last = r
	}
	return fold(out.String())
}
