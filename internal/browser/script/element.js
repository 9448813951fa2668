// What an element is, and the refs that name it. Roles and names are those of Chromium's accessibility tree.

const nativeControls = new Set(["button", "input", "select", "summary", "textarea"])
const controlRoles = new Set(["button", "checkbox", "combobox", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option",
  "radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox", "treeitem"])

function isControl(node) {
  const el = safe(node)
  if (nativeControls.has(el.localName)) return true
  if (!el.hasAttributes()) return false
  return el.localName == "a" && el.hasAttribute("href") || el.hasAttribute("role") && controlRoles.has(el.computedRole)
    || el.hasAttribute("contenteditable") && isField(node)
}

// A hidden checkbox or file input is worked through its label.
const standsFor = el => el instanceof HTMLLabelElement && el.control && !el.control.checkVisibility({visibilityProperty: true}) ? el.control : el

// Each question to the accessibility tree brings every frame up to date. The plainest cases need not be put.
const plainRoles = {a: "link", button: "button", textarea: "textbox", text: "textbox", email: "textbox", tel: "textbox", search: "searchbox"}

function plainRole(el) {
  if (el.hasAttribute("role") || el.list || el.ariaPressed || el.ariaHasPopup || el.localName == "a" && !el.hasAttribute("href")) return null
  const kind = el instanceof HTMLInputElement ? el.type : el.localName
  return Object.hasOwn(plainRoles, kind) ? plainRoles[kind] : null
}

function plainName(el) {
  if (el.hasAttribute("aria-labelledby")) return null
  if (el.ariaLabel?.trim()) return el.ariaLabel
  const only = (holder, but) => holder.childElementCount == (but?.parentNode == holder ? 1 : 0) && !rootOf(holder) && holder.textContent.trim()
  if (el instanceof HTMLInputElement) return el.labels?.length == 1 && !el.labels[0].ariaLabel && only(el.labels[0], el)
  return /^(a|button|h[1-6])$/.test(el.localName) && !el.hasAttribute("role") && !(el.id && el.labels?.length) && only(el)
}

const accessibleName = el => brief(plainName(el) || el.computedName)

function roleOf(node) {
  const el = safe(standsFor(node))
  if (el instanceof HTMLInputElement && /^(checkbox|radio|file|date|time|month|week|datetime-local|color)$/.test(el.type) && !el.role) return el.type
  const role = plainRole(el) ?? el.computedRole
  if (controlRoles.has(role) || role == "listbox") return role
  return isField(node) ? "textbox" : el.localName == "summary" ? "button" : "clickable"
}

function nameOf(node) {
  const el = safe(node)
  const own = isField(node) || el instanceof HTMLSelectElement
  return accessibleName(el) || !own && brief(el.innerText)
    || brief(["name", "id", "href", "class"].map(name => el.getAttribute(name)).find(Boolean), 40)
}

const isDisabled = el => safe(el).matches(":disabled, [aria-disabled=true]")

function stateOf(node) {
  const el = safe(standsFor(node))
  let state = ""
  if (el instanceof HTMLSelectElement) {
    const others = [...el.options].filter(o => !o.selected && !o.disabled)
    state = ` = ${[...el.selectedOptions].slice(0, 20).map(o => quote(brief(o.label, 60))).join(", ") || '""'}`
    if (others.length) state += ` or ${quote(others.slice(0, 20).map(o => brief(o.label, 60)).join("|"))}`
    if (others.length > 20) state += ` and ${others.length - 20} more`
  } else if (isField(node)) {
    const secret = isSecret(node)
    if (valueOf(el).trim()) state = secret ? " = (hidden)" : ` = ${quote(clip(valueOf(el), 300))}`
  } else if (el.files?.length) {
    state = ` = ${quote(brief([...el.files].map(file => file.name).join(", ")))}`
  } else if (el.ariaValueText ?? el.ariaValueNow) {
    state = ` = ${quote(brief(el.ariaValueText ?? el.ariaValueNow))}`
  }
  const expanded = el.localName == "summary" ? String(el.parentNode.open) : el.ariaExpanded
  if (el.checked === true || el.ariaChecked == "true") state += " checked"
  if (el.ariaPressed == "true") state += " pressed"
  if (el.ariaSelected == "true") state += " selected"
  if (expanded) state += expanded == "true" ? " expanded" : " collapsed"
  if (el.required === true) state += " required"
  if (el.ariaInvalid == "true" || el.validity && el.matches(":user-invalid")) state += " invalid"
  return isDisabled(el) ? state + " disabled" : state
}

// rowOf finds what says which of many like controls this one is: its row, its card or its dialog.
function rowOf(el) {
  const {localName, textContent, ariaLabel} = safe(el)
  for (let up = parentOf(el), depth = 0; up && up != document.body && depth < 6; up = parentOf(up), depth++) {
    const it = safe(up)
    if (it.localName == "td") continue
    const like = other => other && safe(other).localName == it.localName
      && Array.prototype.some.call(safe(other).getElementsByTagName(localName), (twin, i) => i < 20 && twin.textContent == textContent && twin.ariaLabel == ariaLabel)
    const repeated = it.matches("tr, li, article, dialog, [role=row], [role=listitem], [role$=dialog]") || like(it.previousElementSibling) || like(it.nextElementSibling)
    if (repeated && it.textContent.trim() != textContent.trim()) return it
  }
}

// How often a ref has been refused for its figures alone. Once or twice, that may be another record in
// the same row. After that it is taken for a counter, until the element has been acted on.
const drifts = new WeakMap()
const restless = el => drifts.get(el) >= 2
const figures = /\d+/g

const routeOf = ({pathname, search, hash}) => pathname + search + (/^#[/!]/.test(hash) ? hash : "")

// printOf is all that must stay the same for a ref to hold.
function printOf(node, role = roleOf(node), name = nameOf(node), route = routeOf(location)) {
  const el = safe(node)
  const row = isField(node) && node.isContentEditable ? "" : rowOf(node)?.textContent.slice(0, 400) ?? ""
  const words = `${name}\n${row.replace(/\d+:\d\d(:\d\d)?(\.\d+)?/g, "")}`
  return {words, rest: [role, route, el.getAttribute("href"), el.getAttribute("formaction"), el.form && safe(el.form).getAttribute?.("action")].join("\n")}
}

const alike = (a, b, loosely) => a.rest == b.rest && (a.words == b.words || loosely && a.words.replace(figures, "") == b.words.replace(figures, ""))

const refs = new Map()
const refOf = new WeakMap()
let nextRef = 1 // the host gives each its number among those of all documents

// name gives an element a ref: the one that it has, unless it has changed.
function name({el, role, label}, route) {
  const print = printOf(el, role, label, route), known = refs.get(refOf.get(el))
  if (known?.el == el && alike(known.print, print, restless(el))) return refOf.get(el)
  if (known?.el == el) refs.delete(refOf.get(el))
  refs.set(nextRef, {el, print})
  refOf.set(el, nextRef)
  return nextRef++
}

// resolve returns a ref's element, if that is still what the view said.
function resolve(ref) {
  const {el, print} = refs.get(ref) ?? {}
  if (!el || !safe(el).isConnected) return null
  const now = printOf(el)
  if (alike(print, now, restless(el))) return el
  refs.delete(ref)
  if (alike(print, now, true)) drifts.set(el, (drifts.get(el) ?? 0) + 1)
  return null
}

// describe is an element as the limits see it.
function describe(node) {
  const el = safe(standsFor(node))
  const value = el instanceof HTMLSelectElement ? el.value : isField(node) ? isSecret(node) ? "" : valueOf(el) : el.checked ? "checked" : ""
  return {
    role: roleOf(node), label: nameOf(node), field: brief(el.getAttribute("name") ?? el.id), value: clip(value, 2000), box: boxOf(node),
    input: el instanceof HTMLInputElement || el instanceof HTMLButtonElement ? el.type : "", autocomplete: brief(el.getAttribute("autocomplete")),
  }
}
