# Starts a display of $size and a bus. The first line of input has the display's number
# and cookie. Each line is answered with those, so that a later driver can join.
read -r number cookie || exit
cd "$folder" && mkdir -p gtk-3.0 gtk-4.0 || exit

# A screen that is still when nothing happens shows when an action is over.
printf '[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n' | tee gtk-3.0/settings.ini >gtk-4.0/settings.ini

# The bus admits no user whom the system cannot name, as in many images. In a sandbox there is no other to keep out.
admit='<auth>EXTERNAL</auth>'
id -un >/dev/null 2>&1 || [ "$BELAY_SANDBOXED" = none ] || admit='<auth>ANONYMOUS</auth><allow_anonymous/>'

# One bus is both the session's and that for accessibility.
cat >bus.conf <<END
<busconfig>
  <listen>unix:abstract=belay-desktop-$number</listen>
  $admit
  <servicedir>/usr/share/dbus-1/accessibility-services</servicedir>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>
END

export DISPLAY=":$number" XAUTHORITY="$PWD/authority"
exec 4<&0
Xvfb "$DISPLAY" -screen 0 "${size}x24" -dpi 96 -auth authority -nolisten tcp -nolisten unix -noreset -s 0 -displayfd 3 3>&1 >&2 | {
	read -r _ || exit
	dbus-daemon --config-file=bus.conf --fork >&2 || kill $$
	while echo "$number $cookie"; do read -r _ <&4 || exit; done
}
