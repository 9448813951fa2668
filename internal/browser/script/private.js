// Passwords, and whatever a person has typed, stay out of views and pictures.

const secrets = new Set()
const typedByAgent = new WeakMap()
// What the fields held before a person began to type. Any other value is theirs.
let before = null
// A document that was here first, or is brought back from history, may hold what was typed earlier.
let inherited = document.readyState != "loading" || performance.getEntriesByType("navigation")[0]?.type == "back_forward"

const unwritable = new Set(["button", "checkbox", "file", "hidden", "image", "radio", "reset", "submit"])
const isField = el => el instanceof HTMLInputElement ? !unwritable.has(el.type)
  : el instanceof HTMLTextAreaElement || el.isContentEditable === true && !parentOf(el)?.isContentEditable
const valueOf = el => typeof el.value == "string" ? el.value : el.innerText

function isSecret(el) {
  // It is remembered, since a button may turn it into plain text.
  if (el.type == "password" || /password/.test(safe(el).getAttribute("autocomplete"))) {
    secrets.add(el)
    typedByAgent.delete(el)
  }
  return secrets.has(el) && typedByAgent.get(el) !== valueOf(el)
}

new MutationObserver(changes => changes.forEach(c => c.oldValue?.toLowerCase() == "password" && secrets.add(c.target)))
  .observe(document, {subtree: true, attributeFilter: ["type"], attributeOldValue: true})

// hush comes before a person's input.
function hush() {
  disarm()
  before ??= new Map(everything().filter(isField).map(el => [el, valueOf(el)]))
  const el = focused()
  if (el && isField(el)) secrets.add(el)
  else if (el && !rootOf(el)) attached.push(el) // the focus may be in a closed shadow root
}

// audit finds the fields that a person's input has reached, which the page may have passed on to others.
function audit(wary) {
  if (wary && inherited) before = new Map()
  if (before) {
    for (const el of everything()) if (isField(el) && valueOf(el) && valueOf(el) !== before.get(el)) secrets.add(el)
  }
  before = null
  inherited = false
}

// covers lists what a picture must not show, and the frames that may have more of it.
function covers({wary}) {
  audit(wary)
  const boxes = [...secrets].filter(el => el.isConnected && el.type != "password" && valueOf(el) && isSecret(el)).map(boxOf)
  const frames = wary ? [...everything().filter(isFrame)] : slots.map(slot => slot.deref()).filter(el => el?.isConnected)
  return {boxes, frames: frames.filter(el => rectOf(el).width).map(el => ({...attach(el), ...placeOf(el), box: boxOf(el)}))}
}
