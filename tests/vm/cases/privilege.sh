# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a user without root can do, and learn from the files that root's rtla leaves.
# vm-needs: setpriv trace-cmd

ADDRESS='ffff[0-9a-f]{12}|1844[0-9]{16}'
nobody() { setpriv --reuid=nobody --regid=65534 --clear-groups "$@"; }

# Even if root has opened tracefs's own directory to all.
test_no_file_can_be_opened() {
	by_hand
	chmod 755 "$T"
	find "$O" -type f >files
	check "$(wc -l <files)" '>=' 20
	# shellcheck disable=SC2016 # for the other shell
	nobody bash -c 'while read -r f; do true <"$f" || true >>"$f" || continue; echo "$f"; done' \
		<files >opened 2>refusals
	chmod 700 "$T"
	empty opened
	check "$(lines refusals 'Permission denied')" == $((2 * $(wc -l <files)))
}

test_rtla_without_root_leaves_a_run_alone() {
	launch osnoise top -q -c 1
	before=$(state)
	for source in tracer module; do
		exits 1 nobody rtla osnoise top -c 1 -d 10ms --source $source
	done
	exits 0 nobody rtla osnoise top -q -c 1 -d 10ms
	same "$(state)" "$before"
	kill -INT "$RTLA"
	ends 0 "$RTLA"
}

test_what_others_can_read_has_no_address() {
	exits 0 rtla osnoise why -c 1 --stacks --json=r.json --html r.html --junit r.xml --prometheus r.prom \
		"$(readable_threshold 1000)" -e osnoise --on-end trace,file=trace.txt --on-end trace,file=trace.dat \
		"$(during "inject nested 1 2 100; inject call 1 3; cat $O/totals $O/*gram $O/owner >status")"
	has trace.txt injected_call
	has r.json injected_call
	has /proc/kallsyms "$ADDRESS"
	has status '^cpu=1 '
	for file in out err r.* trace.txt status; do lacks "$file" "$ADDRESS"; done
	# It has the kernel's symbol table.
	same "$(stat -c %a trace.dat)" 600

	chown nobody trace.dat
	exits 1 rtla osnoise top -q -c 1 -d 10ms --on-end trace,file=trace.dat
	has err "another user's file"
}

test_a_planted_link_steers_nothing() {
	mkdir -m 700 secret
	echo precious >secret/file
	for pair in file=secret/file new=secret/new x.dat=secret/file dir=secret; do
		ln -s "${pair#*=}" "${pair%=*}"
		chown -h nobody "${pair%=*}"
	done
	ln -s file ours

	for path in file new x.dat dir/file dir/new ours; do
		for option in --json= --prometheus= --on-end=trace,file=; do
			exits 1 rtla osnoise top -q -c 1 -d 10ms "$option$path"
			has err "another user's symbolic link"
		done
	done
	same "$(ls -A secret) $(<secret/file)" "file precious"
}

test_a_link_planted_during_the_run_steers_nothing() {
	echo precious >victim
	for option in --json=r --on-end=trace,file=t --on-end=trace,file=t.dat; do
		# Root's own link would be followed, so it is never root's in that place.
		ln -s victim link
		chown -h nobody link
		exits 1 rtla osnoise top -q -c 1 "$option" "$(during "mv link ${option##*=}")"
		has err "another user's symbolic link"
	done
	same "$(<victim)" precious
}

test_a_users_link_to_their_own_directory_is_followed() {
	mkdir theirs
	ln -s theirs link
	chown -h nobody theirs link
	exits 0 rtla osnoise top -q -c 1 -d 10ms --json=link/r.json
	has theirs/r.json schema_version
}

# The tests on the host run these.
test_commands_that_only_look_do_not_mount_tracefs() {
	exits 0 rtla osnoise why -c 1 -d 10ms --json=r.json -e osnoise --on-end trace,file=t.dat
	umount "$T"
	for command in info 'isolation -c 1' 'report r.json' 'osnoise top -i t.dat'; do
		# shellcheck disable=SC2086 # several words
		rtla $command >/dev/null || true
	done
	trace-cmd report -i t.dat >/dev/null || true
	cp /proc/mounts mounts
	mount -t tracefs tracefs "$T"
	has /proc/mounts tracefs
	lacks mounts tracefs
}
