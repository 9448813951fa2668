"""A GTK 4 program with a masked field, and a button that says what is in it."""

import gi  # type: ignore[import-not-found]

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk  # type: ignore[import-not-found]

button, field, label = Gtk.Button(label="Greet"), Gtk.Entry(visibility=False, text="hunter2"), Gtk.Label()
button.connect("clicked", lambda _: label.set_text("Hello, " + field.get_text()))
rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in (button, field, label):
    rows.append(widget)
window = Gtk.Window(title="Four", child=rows)
window.set_titlebar(Gtk.HeaderBar())
window.present()
GLib.MainLoop().run()
