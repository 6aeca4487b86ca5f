# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Following a guide of the manual, in which "$ " begins a command and the lines after it are its output.

# Numbers, units of time and the widths of columns differ from run to run.
shape() { sed -E 's/[0-9]+(\.[0-9]+)?/N/g; s/N [num]?s\b/N s/g; s/ +/ /g; s/^ //; s/ $//'; }

# follow NAME: run each command, and find the shape of each line of output that the guide shows.
# A command must succeed, unless the guide shows its exit code next.
follow() {
	local line code=0 commands=0 in_block=
	while IFS= read -r -u 7 line; do
		if [[ $line == '  $ echo $?' ]]; then
			read -r -u 7 line
			same "$code" "$line"
			code=0
		elif [[ $line == '  $ '* ]]; then
			((code == 0)) || break
			eval "${line#  \$ }" >shown 2>&1 || code=$?
			shape <shown >shapes
			commands=$((commands + 1)) in_block=yes
		elif [[ $line != '  '* ]]; then
			in_block=
		elif [[ $in_block && $line != '  ...' ]]; then
			grep -qxF -- "$(shape <<<"$line")" shapes || fail "nothing like '$line' in: $(<shown)"
		fi
	done 7<"/guides/$1.rst"
	((code == 0)) || fail "exit $code: $(<shown)"
	check "$commands" '>' 0
}
