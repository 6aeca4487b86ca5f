# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The manual agrees with the program. The guest's suite "guides" runs its commands.

test_the_picture_is_what_its_script_draws() {
	exits 0 "$BIN/rtla" osnoise why -i "$TOP/tests/fixtures/trace.txt" --timeline t.json
	"$TOP/scripts/draw-timeline" <t.json | cmp - "$TOP/Documentation/timeline.svg"
}

test_troubleshooting_quotes_real_messages() {
	# shellcheck disable=SC2016 # these are reStructuredText's marks
	sed '/^Figures that surprise/q' "$TOP/Documentation/troubleshooting.rst" | grep '^``' |
		grep -oE '``[^`]+``' | tr -d '`' >messages
	check "$(lines messages .)" '>' 10
	while read -r message; do
		grep -qaF -- "$message" "$BIN/rtla" || fail "rtla never says '$message'"
	done <messages
}

test_every_link_leads_somewhere() {
	local page link count=0
	while read -r page; do
		while read -r link; do
			[[ -e ${page%/*}/$link ]] || fail "$page links to $link"
			count=$((count + 1))
		done < <(grep -oP '(?<=<)[^<> ]+(?=>`_)|(?<=\]\()[^)#:]+(?=[)#])' "$page")
	done < <(find "$TOP/README.md" "$TOP/Documentation" -name '*.rst' -o -name '*.md')
	check "$count" '>' 40
}
