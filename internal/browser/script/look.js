// A document as lines, in the order in which it is rendered.

const passage = 240 // text that runs on for longer is prose, of which a view has only so much
const prose = 200, smallPage = 2000 // a small page is shown whole
const mostNodes = 30000 // for a view of the whole document

const unrendered = new Set(["noscript", "script", "style", "title", "desc", "defs", "symbol", "metadata"])
const hostTags = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span|.*-.*)$/
const probed = new WeakSet()

// Only Chromium can tell whether an element has a closed shadow root. It is asked once,
// and again as long as the element is yet to be defined, or takes room with nothing in it.
function probe(node, el) {
  if (probed.has(node) ? el.firstChild || !el.offsetHeight : !hostTags.test(el.localName)) return
  if (rootOf(node) || attached.length >= 2000) return
  if (el.matches(":defined")) probed.add(node)
  attached.push(node)
}

// sizeOf is close to a text's bytes in UTF-8, and never more.
const sizeOf = text => text.length + 2 * (text.match(/[\u0800-\ud7ff]/g)?.length ?? 0)

// outline walks the document until it has limit bytes. With near, it keeps to what is on or just below the screen.
function outline({limit, near, folding}) {
  const items = [], deadline = performance.now() + 4000
  let size = 0, nodes = 0, run = "", runAt = null, runSize = 0, cut = false
  // What is fixed to the screen may belong to something that is far from it.
  const onScreen = new Set()
  if (near) for (const el of [under(innerWidth / 2, innerHeight / 2), focused()]) closest(el, up => !onScreen.add(up))

  function add(item, cost) {
    items.push(item)
    if ((size += cost) > limit) cut = true
  }
  function flush() {
    const text = run && squeeze(run).replace(/^(\| ?)+|( ?\|)+$/g, "")
    run = ""
    for (let i = 0; i < text.length && !cut; i += 1000) {
      const piece = text.slice(i, i + 1000).toWellFormed()
      runSize += piece.length
      add({text: piece, at: runAt}, folding && runSize > passage ? 0 : sizeOf(piece) + 3)
    }
  }
  function element(item) {
    flush()
    if (!item.inProse) runSize = 0
    add(item, sizeOf(item.line) + (item.el ? 4 : 1)) // never more than it takes, or a part would end early
  }
  const titled = (what, text) => element({line: text ? `${what} ${quote(text)}` : what})

  function text(node, parent, style) {
    if (!run.trim()) runAt = parent
    if (!node.data.includes("\n") || !/^pre/.test(style.whiteSpace)) return void (run += node.data)
    node.data.split("\n").forEach((line, i) => { if (i) flush(); run += line })
  }

  // Within a control, a heading or a label, text is mute: it has been given as a name.
  function visit(node, mute, pointing, depth) {
    if (++nodes % 256 == 0 && (folding && nodes > mostNodes || performance.now() > deadline)) cut = true
    const el = safe(node), tag = el.localName
    if (near && !onScreen.has(node)) {
      const r = rectOf(node)
      if (r.height && (r.bottom < 0 || r.top > innerHeight * 1.5) && depth > 1 && el.scrollHeight <= r.height + 2) return
    }
    const style = getComputedStyle(node), display = style.display, marked = el.hasAttributes()
    if (display == "none" || unrendered.has(tag) || depth > 400 || marked && (el.ariaHidden == "true" || el.inert)) return
    const shown = style.visibility == "visible", pointer = style.cursor == "pointer"
    const breaks = tag == "br" || !/^(inline|contents|table-cell|ruby)/.test(display)
    if (breaks) flush()
    else if (display != "inline") run += display == "table-cell" ? " | " : " "
    probe(node, el)

    if (shown) {
      const role = marked && el.hasAttribute("role") ? el.computedRole : ""
      const labels = tag == "label" && el.control
      if (isControl(node) || (labels ? standsFor(node) != node : !mute && depth > 1 && (pointer && !pointing || marked && el.hasAttribute("onclick")))) {
        const role = roleOf(node), label = nameOf(node)
        element({el: node, role, label, inProse: role == "link" && el.closest("p") != null, line: `${role} ${quote(label)}${stateOf(node)}`})
        if (tag == "select" || isField(node)) return
        mute = !label.endsWith("…")
      } else if (isFrame(node)) {
        if (el.offsetWidth > 1 && el.offsetHeight > 1) element({frame: node, line: `frame ${quote(brief(el.title) || accessibleName(el) || brief(el.name))}`})
        return
      } else if (labels) {
        mute = true
      } else if (tag == "dialog" || role == "dialog" || role == "alertdialog") {
        titled("dialog", accessibleName(el))
      } else if (mute) {
        // Nothing but other controls counts here.
      } else if (/^h[1-6]$/.test(tag) || role == "heading") {
        titled(role ? `h${parseInt(el.ariaLevel) || 2}` : tag, accessibleName(el))
        mute = true
      } else if (role == "alert" || role == "status") {
        flush()
        runSize = 0
        if (el.textContent.trim()) add({line: `${role}:`}, 7)
      } else if (tag == "canvas" || tag == "video" || tag == "progress" || role == "progressbar") {
        return titled(role || tag, brief(`${el.computedName ?? ""} ${el.ariaValueNow ?? el.value ?? ""}`))
      } else if (tag == "img" || role == "img" || role == "image") {
        return void (el.computedName && titled("image", accessibleName(el)))
      }
    }
    if (!marked || style.contentVisibility != "hidden") {
      for (const child of childrenOf(node)) {
        if (cut) break
        if (child instanceof Element) visit(child, mute, pointer, depth + 1)
        else if (child instanceof Text && shown && !mute) text(child, node, style)
      }
    }
    if (breaks) flush()
  }

  const modal = [...document.querySelectorAll("dialog:modal")].pop()
  if (document.documentElement) visit(modal ?? document.documentElement, false, false, 0)
  flush()
  return {items, cut}
}

// fold shortens prose to an allowance, which is spent from the top of the screen on. Its links stay.
function fold(items) {
  if (items.reduce((size, item) => size + (item.text ?? item.line).length, 0) <= smallPage) return items
  let allowance = prose
  const kept = []
  for (let i = 0, end; i < items.length; i = end) {
    let length = 0, marked = false
    for (end = i; items[end]?.text || items[end]?.inProse; end++) length += items[end].text?.length ?? 0
    if (end == i) end++
    const urgent = /^(alert|status):$/.test(items[i - 1]?.line)
    for (let j = i; j < end; j++) {
      const item = items[j]
      if (length <= passage || !item.text || urgent && j == i) {
        kept.push(item)
      } else if (allowance > 0 && (item.at == null || rectOf(item.at).bottom >= 0)) {
        kept.push({text: clip(item.text, Math.max(allowance, 40))})
        allowance -= item.text.length
      } else if (!marked) {
        marked = kept.push({line: "…"})
      }
    }
  }
  return kept
}

// floor is above any number that the host can have given to a ref of this document. It outlasts a crash of the host.
let floor = 0

// look returns a view or, with whole, all the text. Each line has its ref, or 0.
async function look({limit, whole, find, next, wary}) {
  await (resting ?? pause(0))
  disarm()
  audit(wary)
  for (const [ref, {el}] of refs) if (!safe(el).isConnected) refs.delete(ref)
  const was = {floor, nextRef}

  let {items, cut} = outline({limit: find ? Infinity : limit, folding: !whole})
  const near = cut && !whole
  if (near) ({items} = outline({limit, near}))
  else if (!whole) items = fold(items)
  if (find) {
    const hits = items.map(item => (item.text ?? item.line).toLowerCase().includes(find.toLowerCase()))
    let room = limit
    items = items.filter((item, i) => (item.frame || hits[i + 1] || hits[i] || hits[i - 1] || hits[i - 2]) && room >= 0 && (room -= (item.text ?? item.line).length, true))
  }

  const frames = [], named = [], route = routeOf(location)
  const lines = items.map((item, line) => {
    if (item.frame) frames.push({line, ...attach(item.frame)})
    named.push(item.el ? name(item, route) : 0)
    return item.line ?? quote(item.text)
  })
  floor = Math.max(floor, next) + nextRef - was.nextRef
  const height = document.scrollingElement ? safe(document.scrollingElement).scrollHeight : 0
  return {
    title: brief(document.title), url: location.href, lines, refs: named, frames, last: nextRef - 1, floor: was.floor, near, cut,
    screen: Math.round(scrollY / innerHeight) + 1, screens: Math.round(height / innerHeight),
  }
}
