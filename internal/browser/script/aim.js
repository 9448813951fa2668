// Where an action would land, and the guard that holds it to that as it happens.

// reaches says whether input at one element works another, and no control in between.
function reaches(hit, el) {
  const first = closest(hit, it => it == el || it instanceof HTMLLabelElement && it.control == el || isControl(it) && !el.isContentEditable)
  return first != null && (first == el || first.control == el)
}

// pointOn finds a point at which an element gets the pointer, or else what is in the way.
function pointOn(el) {
  let cover = null
  for (const part of [el, ...el.labels instanceof NodeList ? el.labels : []]) {
    for (const r of [...safe(part).getClientRects()].slice(0, 4)) {
      const left = Math.max(r.left, 0), top = Math.max(r.top, 0), w = Math.min(r.right, innerWidth) - left, h = Math.min(r.bottom, innerHeight) - top
      if (w < 2 || h < 2) continue
      for (const [across, down] of [[.5, .5], [.15, .5], [.85, .5], [.5, .15], [.5, .85]]) {
        const x = left + w * across, y = top + h * down, hit = under(x, y)
        if (reaches(hit, el)) return {x, y}
        cover ??= hit
      }
    }
  }
  return {cover}
}

const covered = cover => ({refused: cover ? "covered" : "hidden", by: cover ? `${safe(cover).localName} ${quote(nameOf(cover))}` : ""})

// spot says what input to an element would do. With enter, that input is the Enter key.
function spot(el, point, enter) {
  const it = safe(standsFor(el)), link = closest(el, up => up instanceof HTMLAnchorElement || up instanceof HTMLAreaElement)
  const form = it.form instanceof HTMLFormElement ? safe(it.form) : null
  const around = form ?? safe(closest(el, up => safe(up).matches("form, dialog, [role$=dialog], [role=form]")))
  const submitter = it.type == "submit" || it.type == "image" ? it : null
  const submits = form != null && (submitter != null || enter && it instanceof HTMLInputElement)
  const button = submitter ?? (submits ? [...form.elements].find(field => field.type == "submit") : null)
  const fields = [...form?.elements ?? around?.querySelectorAll("input, select, textarea, button, [role=button], [contenteditable]") ?? []]
  return {
    ...point, target: describe(el), site: location.href, submits, secret: isField(el) && isSecret(el), download: link?.hasAttribute("download") ?? false,
    url: submits ? button?.hasAttribute("formaction") ? button.formAction : form.action : link?.href ?? "",
    method: button?.formMethod || form?.method || "",
    form: fields.filter(field => isControl(field) && field.type != "hidden").slice(0, 60).map(describe),
  }
}

async function aim({ref, want, enter, scroll}) {
  const el = resolve(ref)
  if (!el) return {refused: "stale_ref"}
  if (want != "hover" && want != "scroll" && isDisabled(standsFor(el))) return {refused: "disabled"}
  if (want == "type" && (!isField(el) || el.readOnly)) return {refused: "not_a_field"}
  if (want == "select" && !(el instanceof HTMLSelectElement)) return {refused: "not_a_list"}
  let point = scroll ? {} : pointOn(el)
  if (point.x == null) {
    safe(el).scrollIntoView({block: "center", inline: "center", behavior: "instant"})
    // Chromium sends input to a frame by where that was last drawn.
    if (window.length || window != window.top) await drawn()
    point = pointOn(el)
  }
  if (point.x == null) return covered(point.cover)
  arm(el, () => resolve(ref) == el)
  return {...spot(el, point, enter), multiline: !(el instanceof HTMLInputElement), rich: typeof el.value != "string"}
}

// placeOf maps a frame's pixels to this document's.
function placeOf(frame) {
  const r = rectOf(frame), style = getComputedStyle(frame), scale = r.width / frame.offsetWidth || 1
  return {left: r.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale, top: r.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale}
}

// through checks that a point of a frame is not covered in this document.
function through({slot, x, y}) {
  const frame = slots[slot]?.deref()
  if (!frame?.isConnected) return {refused: "stale_ref"}
  const place = placeOf(frame), hit = x == null ? frame : under(place.left + x * place.scale, place.top + y * place.scale)
  return hit == frame ? place : covered(hit)
}

// at aims at what is under a point or, without one, at what has the focus.
function at({x, y, enter}) {
  const hit = (x == null ? focused() : under(x, y)) ?? document.documentElement
  if (isFrame(hit)) return {frame: {...attach(hit), ...placeOf(hit)}}
  if (!rootOf(hit)) attached.push(hit)
  const control = x == null ? isControl(hit) ? hit : null : closest(hit, it => isControl(it) || it instanceof HTMLLabelElement && it.control)
  const el = control?.control ?? control ?? hit, {label} = describe(el)
  arm(el, () => !control || nameOf(el) == label)
  const found = spot(el, {x, y}, enter)
  if (!control) found.target = {...found.target, role: "generic", label: safe(el).childElementCount > 3 ? "" : label}
  return found
}

// The armed element is the only one that input may reach. Its verdict is "hit" or "blocked" once some has come.
let armed = null
const stirs = new MutationObserver(stir)

// stir notes that something has come of an action.
function stir() {
  stirs.disconnect()
  armed?.stir()
}

function arm(el, holds) {
  resting = null
  listen() // again, since document.open drops listeners
  const {promise: stirred, resolve: stir} = Promise.withResolvers()
  armed = {el, holds, stirred, stir}
  for (const root of [document, safe(el).getRootNode()]) stirs.observe(root, {subtree: true, childList: true, attributes: true, characterData: true})
}

function disarm() {
  armed = null
  stirs.disconnect()
}

function guard(event) {
  if (!armed || !event.isTrusted) return
  const keyed = !(event instanceof MouseEvent)
  // Keys are checked until the text is in, as a handler of the first may move the focus.
  if (!armed.verdict || armed.typing && armed.verdict == "hit" && (event.type == "beforeinput" || event.type == "keydown")) {
    const lands = keyed ? (focused() ?? document.documentElement) == armed.el : reaches(under(event.clientX, event.clientY), armed.el)
    armed.verdict = lands && (armed.verdict || armed.holds()) ? "hit" : "blocked"
  }
  if (armed.verdict == "blocked") {
    event.preventDefault()
    event.stopImmediatePropagation()
  }
}

// These listeners are there before any of the page's, so they are called first.
function listen() {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu", "keydown", "keypress", "beforeinput", "keyup"]) {
    addEventListener(type, guard, true)
  }
  for (const type of ["input", "scroll"]) addEventListener(type, stir, true)
  window.navigation?.addEventListener("navigate", stir)
}
listen()

// rest lets the page answer an action. If nothing at all has come of it, that may take a timer or a frame.
// It returns the verdict, and a look that is sent right after waits for it.
let resting = null

function rest({busy}) {
  return resting = (async was => {
    await pause(0)
    if (was && !busy && was.verdict != "blocked") await Promise.race([was.stirred, pause(100)])
    if (was?.verdict == "hit") drifts.delete(was.el)
    disarm()
    resting = null
    return was?.verdict ?? (was && !inert() ? "missed" : "")
  })(armed)
}
