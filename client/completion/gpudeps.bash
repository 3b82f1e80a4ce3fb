# shellcheck shell=bash
_gpudeps() {
    local current=${COMP_WORDS[COMP_CWORD]} words
    words=$(gpudeps --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")
    # Past the command's name, anything but a flag is left to file completion.
    [[ $words != -* || $current == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _gpudeps gpudeps
