#!/bin/sh
# Runs one program of a control plane for as long as somebody holds its lifeline, the FIFO
# NAME.life, open for writing. A line on the lifeline kills the program too, and "restart" runs it anew.
# This script is NAME.run, leads a process group, and holds the warden's pipe as its standard output.
name=${0##*/}
name=${name%.run}
cd "${0%/*}" || exit
umask 077
PATH=/usr/bin:/bin:$PATH

# envtest looks in the help text for a flag that no supported version has.
[ "$1" = --help ] && exit

# Opening a FIFO for reading blocks until it has a writer, so be one for a moment.
exec 9<>"$name.life" 8<"$name.life" 9>&-
while :; do
	# The programs read variables such as ETCD_NAME and HTTPS_PROXY, so they get none of the caller's.
	# The inner shell is there because env would take a path with an equals sign for one more variable.
	env -i PATH="$PATH" GOGC=200 /bin/sh -c 'exec "$@"' sh "$PWD/bin/$name" "$@" >>"$name.log" 2>&1 8<&- &
	program=$!
	(
		read -r order <&8
		[ "$order" = restart ] && : >"$name.restart"
		kill -s KILL "$program"
	) &
	watcher=$!
	wait "$program"
	status=$?
	[ -e "$name.restart" ] || break
	wait "$watcher"
	rm -f "$name.restart" "$name.old"
done
echo "$status" >"$name.exit"
kill -s KILL -- "-$$"
