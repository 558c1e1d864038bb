# Bash completion for kmstri. Commands, options and choices are parsed from its --help.
# shellcheck shell=bash

# Fills the caller's commands, options, value_names and descriptions from `"$@" --help`.
_kmstri_parse_help() {
    local line command_pattern='^  kmstri ([a-z]+)'
    local option_pattern='^ +((-.), )?(--[a-z0-9-]+) ([^ ]*) *(.*)'
    options=()
    while IFS= read -r line; do
        if [[ $line =~ $command_pattern ]]; then
            commands+=("${BASH_REMATCH[1]}")
        elif [[ $line =~ $option_pattern ]]; then
            options+=("${BASH_REMATCH[3]}")
            value_names[${BASH_REMATCH[3]}]=${BASH_REMATCH[4]}
            value_names[${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}]=${BASH_REMATCH[4]}
            descriptions[${BASH_REMATCH[3]}]=${BASH_REMATCH[5]}
        fi
    done < <("$@" --help 2>/dev/null)
}

_kmstri() {
    local program=${1/#\~\//$HOME/} current=$2 command='' option='' choices='' word path
    local key_list_pattern='([a-z0-9]+, )+[a-z0-9]+ or [a-z0-9]+'
    local -a commands options
    local -A value_names descriptions
    _kmstri_parse_help "$program"
    # Afterward, $option is the option whose value is being completed, if any.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == = ]]; then
            continue # Bash splits --scene=rgb into three words
        elif [[ $option ]]; then
            option=
        elif [[ $word == -* && ${value_names[$word]-} ]]; then
            option=$word
        elif [[ ! $command && " ${commands[*]} " == *" $word "* ]]; then
            command=$word
        fi
    done
    [[ ! $command ]] || _kmstri_parse_help "$program" "$command"

    case $option in
    '')
        if [[ $current == -* ]]; then
            choices=${options[*]}
        elif [[ ! $command ]]; then
            choices=${commands[*]}
        fi
        ;;
    # These values depend on the hardware, so --help cannot list them.
    -D | --device) choices=$(compgen -G '/dev/dri/card*') ;;
    --connector)
        choices=$(compgen -G '/sys/class/drm/card*-*' | while read -r path; do echo "${path#*-}"; done)
        ;;
    --mode) choices=$(cat /sys/class/drm/card*-*/modes 2>/dev/null) ;;
    *)
        if [[ ${value_names[$option]} == *'|'* ]]; then
            for word in ${value_names[$option]//|/ }; do
                [[ $word == [[:upper:]]* ]] || choices+=" $word" # uppercase is a placeholder
            done
        elif [[ ${value_names[$option]} == KEY=* && ${descriptions[$option]-} =~ $key_list_pattern ]]; then
            choices=${BASH_REMATCH[0]/ or /, }
            choices=${choices//,/=}=
            compopt -o nospace 2>/dev/null
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

# With no choices, Bash completes file names.
complete -o default -F _kmstri kmstri
