#!/usr/bin/env bash
# Runs suites/servers against MariaDB, PostgreSQL, Redis and PHP. Arguments are flags for go test.
# The programs come from the packages of Debian or Ubuntu, which are unpacked under bin/servers and
# not installed. That needs no root, starts no service and leaves apt's own state as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=$PWD/bin/servers
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# With an empty status file, apt names every dependency and meets no conflict with what is installed.
private_apt() {
	apt-get -qq -c "$work/apt.conf" -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" -o Dir::Cache="$work/cache" \
		-o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

# Prints the servers' packages, and those of their libraries that this machine lacks.
packages() {
	private_apt install --simulate --no-install-recommends mariadb-server postgresql redis-server redis-sentinel php-cli |
		awk '$1 == "Inst" { print $2 }' |
		while read -r name; do
			case $name in
			mariadb-* | postgresql-[0-9]* | redis-* | php[0-9]*-cli | php[0-9]*-common) echo "$name" ;;
			libllvm* | libz3* | libperl* | *-perl) ;; # large, and only for PostgreSQL's compiler and for scripts
			lib*) [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || echo "$name" ;;
			esac
		done
}

unpack() {
	if ! command -v apt-get >/dev/null; then
		echo "the servers come from apt, so this needs Debian or Ubuntu" >&2
		exit 1
	fi
	echo "unpacking the servers into $cache" >&2
	mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/debs" "$work/root" bin
	touch "$work/status"
	# The machine's hooks would work on its own lists and caches.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"
	private_apt update
	local names deb
	names=$(packages)
	# shellcheck disable=SC2086 # one word for each package
	(cd "$work/debs" && private_apt download $names)
	for deb in "$work"/debs/*.deb; do
		dpkg-deb --extract "$deb" "$work/root"
	done
	# The last step is a rename, so an interrupted run leaves no cache that looks complete.
	rm -rf "$cache.partial"
	mv "$work/root" "$cache.partial"
	mv "$cache.partial" "$cache"
}

[[ -d $cache ]] || unpack

# For root, PostgreSQL runs as nobody, who may be unable to reach the checkout.
root=$cache
if [[ $EUID == 0 ]]; then
	root=$work/servers
	cp -a "$cache" "$root"
fi
E2E_SERVERS=$root go test -count=1 -timeout 30m -v ./suites/servers "$@"
