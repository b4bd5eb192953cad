# The shell processes of package proc, whose comment explains them. The shell reads this script from its
# standard input, and its arguments are a call of one of the functions. A program inherits the environment
# through this shell, so the names of the variables start with an underscore, which keeps them apart.

# clean DIRECTORY
# Removes the directory once the pipe on descriptor 3 has no writer left.
clean() {
	while read -r _ <&3; do :; done
	rm -rf "$1"
}

# supervise FILES COMMAND...
# Runs a command for as long as its lifeline, on descriptor 3, has a writer. Any line on the lifeline kills the
# command too, and "restart" then runs it again. FILES is the path of the program's files, without their endings.
# This shell leads a process group, and its standard output is the pipe that the cleaner reads.
supervise() {
	_files=$1
	shift
	umask 077
	while :; do
		"$@" </dev/null >>"$_files.log" 2>&1 3<&- &
		_program=$!
		(
			read -r _order <&3
			[ "$_order" = restart ] && : >"$_files.restart"
			kill -s KILL "$_program"
		) &
		_listener=$!
		wait "$_program"
		_status=$?
		[ -e "$_files.restart" ] || break
		wait "$_listener"
		command -p rm -f "$_files.restart" "$_files.old"
	done
	echo "$_status" >"$_files.exit"
	kill -s KILL -- "-$$"
}

# keep STEPS SECONDS
# Returns after so many steps in a row, each so many seconds long, in which nobody used the working directory.
# It also returns when the directory is gone, because nothing else could then stop the programs.
keep() {
	_idle=0
	while [ "$_idle" -lt "$1" ] && touch looked && sleep "$2"; do
		if [ used -nt looked ]; then _idle=0; else _idle=$((_idle + 1)); fi
	done
}

"$@"
