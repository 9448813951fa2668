// What is done to the armed element without the pointer.

const picked = /^(date|time|month|week|datetime-local|color|range)$/

function announce(el) {
  for (const type of ["input", "change"]) el.dispatchEvent(new Event(type, {bubbles: true, composed: type == "input"}))
  armed.verdict = "hit"
  armed.stir()
  return {done: true}
}

// focus readies the element for keys. With a text, it fills in a plain field, or selects all of a rich one.
function focus({text}) {
  if (!armed?.holds()) return {refused: "stale_ref"}
  const {el} = armed
  safe(el).focus({preventScroll: true})
  if (focused() != el) return {refused: "no_focus"}
  if (text == null) return {}
  if (el instanceof HTMLInputElement && picked.test(el.type)) {
    const old = el.value
    el.value = text
    if (el.value == text.toLowerCase() || el.value == text) return announce(el)
    el.value = old
    return {refused: "bad_value"}
  }
  typedByAgent.set(el, text)
  armed.typing = true
  if (typeof el.value == "string") return fill(el, text)
  getSelection().selectAllChildren(el)
  return {}
}

// fill edits a field as a user's input would, but in one go, so that the focus cannot be moved in between.
function fill(el, text) {
  const options = {bubbles: true, composed: true, cancelable: true}
  const key = type => el.dispatchEvent(new KeyboardEvent(type, {...options, key: "Unidentified", keyCode: 229}))
  el.select()
  key("keydown")
  const wanted = el.dispatchEvent(new InputEvent("beforeinput", {...options, inputType: text ? "insertText" : "deleteContentBackward", data: text || null}))
  if (wanted && focused() != el) return {refused: "blocked"}
  if (wanted) document.execCommand(text ? "insertText" : "delete", false, text)
  key("keyup")
  armed.verdict = "hit"
  armed.stir()
  return {done: true}
}

function choose({options}) {
  if (!armed?.holds()) return {refused: "stale_ref"}
  const {el} = armed, all = [...el.options].filter(o => !o.matches(":disabled"))
  const chosen = options.map(want => all.find(o => o.label == want) ?? all.find(o => o.value == want)
    ?? all.find(o => squeeze(o.label).toLowerCase() == squeeze(want).toLowerCase()))
  if (chosen.includes(undefined) || chosen.length != 1 && !el.multiple) return {refused: "no_option", by: quote(clip(all.map(o => squeeze(o.label)).join("|"), 4000))}
  el.focus({preventScroll: true})
  for (const option of el.options) option.selected = chosen.includes(option)
  return announce(el)
}

// scroll moves the nearest thing around the element that can go that way, by screens.
async function scroll({across, down}) {
  const page = document.scrollingElement, scrolls = el => el != page && /auto|scroll/.test(getComputedStyle(el)[down ? "overflowY" : "overflowX"])
  const moves = node => {
    const el = safe(node), {scrollLeft, scrollTop} = el
    el.scrollBy({left: across * el.clientWidth * .9, top: down * el.clientHeight * .9, behavior: "instant"})
    return el.scrollLeft != scrollLeft || el.scrollTop != scrollTop
  }
  const done = closest(armed?.el, el => scrolls(el) && moves(el)) != null || page != null && moves(page)
  disarm()
  if (done) await drawn()
  return {done}
}

const extent = () => document.scrollingElement ? safe(document.scrollingElement).scrollHeight : innerHeight

const site = () => location.href

const calls = {site, look, aim, at, through, rest, focus, choose, scroll, extent, hush, covers}

return {
  adopt,
  async run(name, args) {
    const result = await calls[name](args), nodes = attached
    attached = []
    return [JSON.stringify(result ?? null), ...nodes]
  },
}
