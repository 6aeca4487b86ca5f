# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for rtla and its links. The names come from rtla itself.

_rtla() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=("${COMP_WORDS[0]}") words word

	# Only the leading names: with the user's options, it might act on them.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word != -* ]] || break
		command+=("$word")
	done

	case $previous in
	--source) words="auto tracer module bpf user" ;;
	--recorder) words="auto bpf ftrace" ;;
	export) words="systemd tuned cmdline" ;;
	--view) words="top hist why hwnoise" ;;
	--on-start) words="shell,command= signal,num=" ;;
	--on-threshold | --on-end) words="trace signal,num= shell,command= continue" ;;
	*)
		if [[ $current == -* ]]; then
			words=$("${command[@]}" --list-opts 2>/dev/null)
		elif ((${#command[@]} == COMP_CWORD)); then
			words=$("${command[@]}" --list-cmds 2>/dev/null)
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _rtla rtla osnoise hwnoise timerlat
