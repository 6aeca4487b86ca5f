# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Help, and command lines that are refused.

# Should a refusal ever be missed, a CPU that cannot exist ends the run before tracefs.
refuses() {
	local code=$1 message=$2
	shift 2
	exits "$code" "$BIN/rtla" "$1" "$2" -H 65535 "${@:3}"
	empty out
	grep -qF -- "$message" err || fail "no '$message' in: $(<err)"
}

test_bad_values_are_named() {
	for value in 10x -1 0 '' 100nsx 999999d; do
		refuses 129 " Error: --duration: '$value' is not a valid duration" osnoise top -d "$value"
	done
	refuses 129 " Error: --cpus: '' is not a valid cpu set" osnoise top -c ''
	refuses 129 " Error: --priority: 'f:0' is not a valid priority" osnoise top -P f:0
	refuses 129 " Error: --on-end: 'x' is not a valid action" osnoise top --on-end x
	refuses 129 " Error: --stop: '1x' is not a valid number" osnoise top -s 1x
	refuses 129 "'1500ns' is not a whole number of microseconds" osnoise top -s 1500ns
	refuses 129 "'x' is not a valid source" osnoise top --source x
	refuses 129 "'a:[b' is not a valid event" osnoise top -e 'a:[b'
	refuses 129 "is neither a shell nor a signal action" osnoise top --on-start trace
}

test_ranges() {
	refuses 129 " Error: --entries value 1 is out of range [10, 9999999]" osnoise hist -E 1
	refuses 129 " Error: --bucket-size value 0 is out of range [1, 999999]" osnoise hist -b 0
	refuses 129 " Error: --period value 11s is out of range [1, 10000000]" osnoise top -p 11s
	refuses 129 "--runtime value 99 is out of range [100, " osnoise top -r 99
	refuses 129 "--stop value -1 is out of range" osnoise top -s -1
	refuses 129 "out of range" osnoise top --stop-ipi 99999999999999999999
}

test_bad_words() {
	refuses 129 "unknown option '--bogus'" osnoise top --bogus
	refuses 129 "unknown option '-E'" osnoise top -E 10
	refuses 129 "unknown option '--no-stop'" osnoise top --no-stop
	refuses 129 "could be --trace or" osnoise top --tr
	refuses 129 "--cpus needs a value" osnoise top -c
	refuses 129 "--quiet takes no value" osnoise top --quiet=1
	refuses 129 "unexpected argument 'stray'" osnoise top stray
	refuses 129 "unexpected argument 'prog'" hwnoise -q -- prog
	refuses 129 "a program cannot go with --pid" osnoise top --pid 1 -- prog
	refuses 129 "--syscalls needs a workload" osnoise top --syscalls
	refuses 129 "--guest-only needs the sampling loop" osnoise top --guest-only --pid 1
	refuses 129 " Error: --filter: 'x' has no previous event to apply to" osnoise top --filter x
	refuses 129 "is a whole system" osnoise top -e ipi --trigger x
	refuses 129 "unknown command 'bogus'" osnoise bogus
	exits 129 "$BIN/rtla"
	has err '^rtla version '
}

test_conflicts() {
	refuses 1 "runtime (2000 us) is longer than the period (1000 us)" osnoise top -p 1ms -r 2ms
	refuses 129 "has no meaning with --input" osnoise why -i x -d 1
	refuses 1 "--kernel-threads and --user-threads are mutually exclusive!" timerlat top -k -u
	refuses 1 "--no-aa and --aa-only are mutually exclusive!" timerlat top --no-aa --aa-only 1
	refuses 1 "--no-irq and --no-thread" timerlat hist --no-irq --no-thread
	refuses 1 "BPF actions are not supported" timerlat top --bpf-action x.o
	refuses 129 "'x' is not a valid stack format" timerlat top --stack-format x
	refuses 129 "--period value 99 is out of range [100, 1000000]" timerlat hist -p 99
	refuses 1 "--no-index needs --with-zeros" osnoise hist --no-index
}

test_help_and_version_go_to_stdout() {
	says() { exits 0 "$BIN/$2" "${@:3}"; empty err; has out "$1"; }
	says '^rtla version [0-9]' rtla --help
	says '^osnoise version [0-9]' rtla osnoise --help
	says '^ Usage: rtla osnoise \[top\] \[<options>\] \[-h\|--help\]$' rtla osnoise top -h
	says '^ Usage: rtla osnoise hist ' osnoise hist --help
	says '^ Usage: rtla hwnoise ' hwnoise --help
	says '^rtla version [0-9]' rtla --version
	says '^rtla version [0-9]' rtla osnoise hist --version
}

test_lists_for_completion() {
	exits 130 "$BIN/rtla" osnoise hist --list-opts
	has out '--cpus .*--entries '
	exits 130 "$BIN/rtla" osnoise --list-cmds
	has out '^top hist why $'
}

# --help ends the parsing, so nothing runs. An option's value may be refused, but not its name.
test_every_listed_option_is_taken_by_its_full_name() {
	for tool in "osnoise top" "osnoise hist" "osnoise why" hwnoise isolation info report \
		    "timerlat top" "timerlat hist"; do
		read -ra words <<<"$tool"
		command=("$BIN/rtla" "${words[@]}")
		exits 0 "${command[@]}" --help
		mv out help
		exits 130 "${command[@]}" --list-opts
		has out '--help'
		for option in $(<out); do
			case $option in
			--priority) words=(f:1) ;;
			--on-*) words=('shell,command=true') ;;
			--source) words=(auto) ;;
			--view) words=(top) ;;
			--rank-by | --allow) words=(ipi) ;;
			--limit) words=(ipi=0) ;;
			--stack-format) words=(full) ;;
			--since | --until | --at) words=(10m) ;;
			--event) words=(a:b) ;;
			--bpf-action)
				exits 1 "${command[@]}" "$option" x --help
				has err 'BPF actions are not supported'
				continue
				;;
			*) grep -qE -- "^ +(-., )?$option [A-Z]" help && words=(100) || words=() ;;
			esac
			words=("$option" "${words[@]}")
			[[ $option != --filter && $option != --trigger ]] || words=(-e a:b "${words[@]}")
			exits 0 "${command[@]}" "${words[@]}" --help
			has out 'Usage: rtla|^rtla version'
		done
	done
}

test_the_man_pages_have_every_option() {
	for tool in "osnoise top" "osnoise hist" "osnoise why" hwnoise isolation report monitor \
		    "timerlat "{top,hist} "isolation "{apply,check,export}; do
		page=$TOP/Documentation/man/rtla-${tool/ /-}.rst
		[[ -e $page ]] || page=${page%-*}.rst
		sed -n 's/^\.\. include:: //p' "$page" | (cd "${page%/*}" && xargs cat "$page") >text
		# shellcheck disable=SC2086 # two words
		exits 130 "$BIN/rtla" $tool --list-opts
		for option in $(<out); do
			has text "^(\*\*-.*)?\*\*$option\*\*"
		done
	done
}
