// The files of this folder run as one function in a world of Belay's own, in each document.
// A page shares the DOM with that world, but no objects: it can replace nothing that is called here.

// A form's fields hide its properties by their names, in every world.
const unshadowed = {
  get(form, name) {
    const value = Reflect.get(HTMLFormElement.prototype, name, form)
    return typeof value == "function" ? value.bind(form) : value
  },
}
const safe = node => node instanceof HTMLFormElement ? new Proxy(node, unshadowed) : node

const closedRoots = new WeakMap()
const rootOf = el => safe(el).shadowRoot ?? closedRoots.get(el)
const adopt = root => void closedRoots.set(root.host, root)

// Children and parents are those that are rendered, through shadow roots and slots.
function childrenOf(el) {
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes()
  if (el instanceof HTMLDetailsElement && !el.open) return el.querySelectorAll(":scope > summary")
  const children = []
  for (let child = safe(rootOf(el) ?? el).firstChild; child; child = safe(child).nextSibling) children.push(child)
  return children
}

function parentOf(node) {
  const parent = safe(node).parentNode
  if (parent instanceof ShadowRoot) return parent.host
  if (!(parent instanceof Element)) return null
  const root = rootOf(parent)
  if (!root) return parent
  return [...root.querySelectorAll("slot")].find(slot => slot.assignedNodes().includes(node)) ?? parent
}

function closest(el, fits) {
  while (el && !fits(el)) el = parentOf(el)
  return el
}

function* everything(root = document) {
  for (const el of root.querySelectorAll("*")) {
    yield el
    if (rootOf(el)) yield* everything(rootOf(el))
  }
}

function innermost(pick) {
  let el = pick(document)
  for (let inner; el && rootOf(el) && (inner = pick(rootOf(el))) && inner != el;) el = inner
  return el
}
const under = (x, y) => innermost(root => root.elementFromPoint(x, y))
const focused = () => innermost(root => root.activeElement)

const rectOf = el => safe(el).getBoundingClientRect()
const boxOf = el => { const r = rectOf(el); return {x: r.x, y: r.y, w: r.width, h: r.height} }
const isFrame = el => el instanceof HTMLIFrameElement || el instanceof HTMLFrameElement

const squeeze = text => text.replace(/[\s\x00-\x1f\x7f-\x9f]+/g, " ").trim()
const clip = (text, most) => text.length > most ? text.slice(0, most).toWellFormed() + "…" : text
const brief = (text, most = 150) => clip(squeeze((text ?? "").slice(0, most * 20)), most)
const quote = JSON.stringify

// No callback runs where scripts are forbidden, and a page can clear any timer but these.
const inert = () => matchMedia("(scripting: none)").matches
const pause = delay => inert() ? null : scheduler.postTask(() => {}, {delay})
const drawn = () => Promise.race([pause(200), new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))])

// Nodes that go back with a result, for Chromium to say which frame or closed shadow root each one has.
let attached = []
const slots = []

function attach(frame) {
  let slot = slots.findIndex(known => known.deref() == frame)
  if (slot < 0) slot = slots.push(new WeakRef(frame)) - 1
  return {slot, node: attached.push(frame) - 1}
}
