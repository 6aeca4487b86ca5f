# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the scripts. One that makes something prints its path on stdout,
# and its progress on stderr.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${OSNOISE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/osnoise-ipi}
export TOP CACHE

# A kernel build must not inherit the variables or job server of our own make.
unset MAKEFLAGS MAKELEVEL MFLAGS

say() { printf '==> %s\n' "$*" >&2; }
die() { printf '%s: %s\n' "${0##*/}" "$*" >&2; exit 1; }

# Wait until no other script is working on the cache entry NAME.
lock() {
	local fd
	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock "$fd"
}

# Set SCRATCH to a directory that goes away on exit.
scratch() {
	SCRATCH=$(mktemp -d)
	trap 'rm -rf "$SCRATCH"' EXIT
}

# logged LOG COMMAND...: show a sign of life while it runs, and its output only if it fails.
logged() {
	local log=$1 pid start=$SECONDS shown=$SECONDS
	shift
	"$@" >"$log" 2>&1 &
	pid=$!
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.1
		if ((SECONDS - shown >= 20)); then
			shown=$SECONDS
			printf '    %4d s  %.70s\n' $((SECONDS - start)) "$(tail -n 1 "$log")" >&2
		fi
	done
	wait "$pid" || { tail -n 40 "$log" >&2; die "failed: $* (all output is in $log)"; }
}

# Have kbuild build for arm64 from here on.
cross_compile() { export ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-; }
is_arm64() { grep -q '^CONFIG_ARM64=y' "$1/build/.config"; }
