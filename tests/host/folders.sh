# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The shape of rtla: no cycle between its files, and each folder uses only those below it.

LOWEST_FIRST='util model machine isolation analysis report bpf recorder sampler view json output run monitor cmd without main'

# Print "USER USED" for each pair of files, by includes and by symbols. x.c and x.h are one file.
uses() {
	(cd "$TOP/tools/rtla" && grep -r --include='*.[ch]' '^#include "[a-z]*/' .) |
		sed -E 's/^\.\/(.*)\.[ch]:#include "(.*)\.h"/\1 \2/'
	(cd "$TOP/tools/rtla" && find . -name '*.c' | sed -E '/\/(plugin|without|kernel)\//d; s/^..//; s/c$/o/' |
		(cd "$TOP/build/obj/tools/rtla" && xargs nm -Ag)) | awk '
		{ file = $1; sub(/\.o:.*/, "", file) }
		$2 == "U" { users[$3] = users[$3] " " file }
		$2 != "U" { owner[$3] = file }
		END { for (symbol in owner) for (i = split(users[symbol], list); i; i--) print list[i], owner[symbol] }'
}

upward_uses() {
	awk -v order="$LOWEST_FIRST" '
		BEGIN { for (i = split(order, list); i; i--) rank[list[i]] = i }
		function folder(path) { sub(/\/.*/, "", path); return path }
		!(folder($1) in rank) || rank[folder($1)] < rank[folder($2)]' "$1"
}

test_no_file_is_in_a_cycle() {
	uses >pairs
	has pairs '^run/run sampler/choose$'
	tsort pairs >/dev/null
	echo util/util run/run >>pairs
	exits 1 tsort pairs
}

test_each_folder_uses_only_those_below_it() {
	uses >pairs
	silent upward_uses pairs
	echo model/event view/top >>pairs
	same "$(upward_uses pairs)" 'model/event view/top'
}
