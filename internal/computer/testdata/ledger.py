"""A GTK program that writes down all the input it gets, one JSON object a line.

Usage: ledger.py LOG TITLE...

Each title gets a window, which is red if the title begins with "Secret". Lines on
standard input stand for the user, and each is answered once it has been done.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import gi  # type: ignore[import-not-found]

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # type: ignore[import-not-found]

LOG = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
ROWS = int(os.environ.get("ROWS", "3"))
windows: dict[str, Any] = {}


def note(window: str, what: str, **facts: object) -> None:
    os.write(LOG, (json.dumps({"window": window, "what": what, **facts}, ensure_ascii=False) + "\n").encode())


def title_of(widget: Any) -> str:
    top = widget.get_toplevel()
    while isinstance(top, Gtk.Window) and top.get_transient_for():
        top = top.get_transient_for()
    return str(top.get_title()) if isinstance(top, Gtk.Window) else ""


def spy(event: Any) -> None:
    kind = event.type.value_nick
    widget = Gtk.get_event_widget(event)
    if widget and kind == "key-press":
        note(title_of(widget), kind, text=Gdk.keyval_name(event.keyval))
    elif widget and kind in ("button-press", "button-release", "scroll"):
        _, x, y = event.get_root_coords()
        screen = Gdk.get_default_root_window()
        note(title_of(widget), kind, x=x / screen.get_width(), y=y / screen.get_height())
    Gtk.main_do_event(event)


def paint_red(widget: Any) -> None:
    style = Gtk.CssProvider()
    style.load_from_data(b"* { background: #f00; }")
    widget.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)


class Ledger:
    """One window with a widget of each common kind."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.window = Gtk.Window(title=title, default_width=560, default_height=400)
        self.rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
        self.window.add(self.rows)
        self.status = Gtk.Label(label="Ready in " + title)
        self.menu()
        self.fields()
        self.buttons()
        self.panes()
        self.rows.add(self.status)
        if title.startswith("Secret"):
            paint_red(self.window)
        self.window.show_all()

    def did(self, what: str, name: str, text: object = "") -> None:
        note(self.title, what, name=name, text=str(text))

    def row(self, *widgets: Any, grows: bool = False) -> None:
        box = Gtk.Box(spacing=4, homogeneous=grows)
        for widget in widgets:
            box.pack_start(widget, not isinstance(widget, Gtk.Label), True, 0)
        self.rows.pack_start(box, grows, True, 0)

    def menu(self) -> None:
        bar, top, self.file, item = Gtk.MenuBar(), Gtk.MenuItem(label="File"), Gtk.Menu(), Gtk.MenuItem(label="Export")
        item.connect("activate", lambda _: self.did("chose", "Export"))
        self.file.add(item)
        top.set_submenu(self.file)
        bar.add(top)
        self.rows.add(bar)

    def field(self, name: str) -> tuple[Any, Any]:
        label, entry = Gtk.Label(label=name), Gtk.Entry(width_chars=8)
        label.set_mnemonic_widget(entry)
        entry.connect("changed", lambda _: self.did("changed", name, entry.get_text()))
        return label, entry

    def fields(self) -> None:
        name, password = self.field("Name"), self.field("Password")
        self.name, self.password = name[1], password[1]
        self.password.set_visibility(False)
        reveal = Gtk.CheckButton(label="Reveal")
        reveal.connect("toggled", lambda _: self.password.set_visibility(reveal.get_active()))
        reveal.connect("toggled", lambda _: self.did("changed", "Reveal", reveal.get_active()))
        self.row(*name, *password, reveal)

    def buttons(self) -> None:
        def button(label: str, then: Callable[[Any], object]) -> Any:
            made = Gtk.Button(label=label)
            made.connect("clicked", lambda _: self.did("pressed", made.get_label()))
            made.connect("clicked", then)
            return made

        unit = Gtk.ComboBoxText()
        for text in ("Euro", "Yuan"):
            unit.append_text(text)
        unit.set_active(0)
        unit.connect("changed", lambda _: self.did("chose", unit.get_active_text()))
        self.row(
            button("Greet", lambda _: self.status.set_text("Hello, " + self.name.get_text())),
            button("Ask", self.ask),
            button("Start", lambda made: made.set_label("Stop" if made.get_label() == "Start" else "Start")),
            button("More", self.more),
            button("Delete", lambda _: None),
            unit,
        )

    def ask(self, _: Any) -> None:
        dialog = Gtk.Dialog(title="Question", transient_for=self.window, modal=True)
        dialog.add_buttons("_Cancel", 0, "OK", 1)
        label, entry = self.field("Answer")
        entry.set_activates_default(True)
        dialog.set_default_response(1)
        dialog.get_content_area().add(label)
        dialog.get_content_area().add(entry)
        dialog.connect("response", lambda _, choice: self.did("answered", str(choice), entry.get_text()))
        dialog.connect("response", lambda *_: dialog.destroy())
        dialog.show_all()

    def more(self, button: Any) -> None:
        popover, inner = Gtk.Popover(relative_to=button, position=Gtk.PositionType.BOTTOM), Gtk.Button(label="Archive")
        inner.connect("clicked", lambda _: self.did("pressed", "Archive"))
        inner.connect("clicked", lambda _: popover.destroy())
        popover.add(inner)
        popover.show_all()

    def panes(self) -> None:
        notes, store, canvas = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR), Gtk.ListStore(str), Gtk.DrawingArea()
        notes.get_accessible().set_name("Notes")
        notes.get_buffer().connect("changed", lambda text: self.did("changed", "Notes", text.props.text[-20:]))
        for number in range(ROWS):
            store.append([f"Row {number}"])
        table = Gtk.TreeView(model=store, enable_search=False)
        table.append_column(Gtk.TreeViewColumn("Entry", Gtk.CellRendererText(), text=0))
        table.get_selection().connect("changed", self.selected)
        canvas.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON_RELEASE_MASK)
        canvas.connect("button-press-event", self.touched, "down")
        canvas.connect("button-release-event", self.touched, "up")
        self.row(Gtk.ScrolledWindow(child=notes), Gtk.ScrolledWindow(child=table), canvas, grows=True)

    def selected(self, selection: Any) -> None:
        store, row = selection.get_selected()
        if row:
            self.did("chose", store[row][0])

    def touched(self, canvas: Any, event: Any, how: str) -> None:
        """Tell which of the canvas's ten by ten squares was hit."""
        size = canvas.get_allocation()
        self.did(how, f"{int(10 * event.x / size.width)},{int(10 * event.y / size.height)}")


def obey(title: str, verb: str, *numbers: int) -> None:
    window = windows[title].window
    seat = Gdk.Display.get_default().get_default_seat()
    if verb == "move":
        window.move(*numbers)
    elif verb == "raise":
        window.get_window().raise_()
    elif verb == "focus":
        window.get_window().focus(0)
    elif verb == "grab":
        seat.grab(window.get_window(), Gdk.SeatCapabilities.ALL, False, None, None, None)
    elif verb == "ungrab":
        seat.ungrab()
    elif verb == "copy":
        Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text("copied elsewhere", -1)
    elif verb == "banner":
        banner = Gtk.Window(type=Gtk.WindowType.POPUP, title="Secret banner", default_width=120, default_height=60)
        paint_red(banner)
        banner.add_events(Gdk.EventMask.ALL_EVENTS_MASK)
        banner.move(*numbers)
        banner.show()
    Gdk.Display.get_default().sync()
    print("done", flush=True)
    if verb == "hang":
        time.sleep(3600)


def hear(*_: object) -> bool:
    line = sys.stdin.readline()
    if line:
        title, verb, *numbers = line.split()
        obey(title, verb, *map(int, numbers))
    return bool(line)


Gdk.event_handler_set(spy)
windows.update({title: Ledger(title) for title in sys.argv[2:]})
GLib.io_add_watch(0, GLib.PRIORITY_LOW, GLib.IO_IN | GLib.IO_HUP, hear)
Gtk.main()
