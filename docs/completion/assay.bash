# bash completion for assay and assay-trial.
# shellcheck shell=bash

_assay_options() {
    local all='--output -o --help -h --version'
    local fetching='--registry --allow-host --offline --cache --jobs -j --limit'
    local reporting='--format --verbose -v'
    local judging="$reporting --fail-on --waivers"
    local checking='--sha256 --integrity --checksums --attestations --repository --sigstore-root
        --registry-keys --trust'
    case $1 in
    inspect) echo "$all $fetching $judging $checking --as --deps" ;;
    verify) echo "$all $fetching $judging $checking --as --installed" ;;
    show) echo "$all $fetching --as" ;;
    diff) echo "$all $fetching $judging --as --patch --trust" ;;
    card) echo "$all $fetching $reporting --as --fail-on --host --adapter --policy --tests" ;;
    render) echo "$all $judging --offline --cache --limit" ;;
    rules) echo "$all $reporting" ;;
    trial) echo "$all $fetching $reporting --allow-execution --with --artifact" ;;
    esac
}

_assay_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

# False unless $1 is an option that takes a value.
_assay_value() {
    case $1 in
    --as) _assay_offer -W 'npm archive' ;;
    --format) _assay_offer -W 'text json markdown html sarif cyclonedx' ;;
    --fail-on) _assay_offer -W 'none low medium high' ;;
    --host) _assay_offer -W 'linux macos windows' ;;
    --adapter) _assay_offer -f -W 'mxc mxc-node srt bubblewrap' ;;
    --tests) _assay_offer -W 'fs net proc ui cleanup' ;;
    --limit)
        _assay_offer -W "$("$program" --help | sed -n 's/^  \([a-z-]*=\).*/\1/p')"
        compopt -o nospace 2>/dev/null
        ;;
    --cache | --installed | --with) _assay_offer -d ;;
    -o | --output | --waivers | --checksums | --attestations | --sigstore-root | --registry-keys | \
        --trust | --policy | --artifact) _assay_offer -f ;;
    -j | --jobs | --registry | --sha256 | --integrity | --repository | --allow-execution | --allow-host) ;;
    *) return 1 ;;
    esac
    return 0
}

_assay() {
    local program=$1 word=$2 previous=$3 command='' each
    local commands='inspect show diff verify card render rules'
    COMPREPLY=()
    [[ $program == *assay-trial ]] && command=trial
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && " $commands " == *" $each "* ]] && command=$each
    done
    # bash makes three words of --option=value.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    if _assay_value "$previous"; then
        return
    elif [[ $word == -* ]]; then
        _assay_offer -W "$(_assay_options "${command:-inspect}")"
    elif [[ $command == rules ]]; then
        _assay_offer -W "$("$program" rules | grep -oE '^ *[a-z]+\.[a-z0-9.-]+')"
    else
        [[ -z $command ]] && _assay_offer -W "$commands"
        _assay_offer -f
    fi
}

complete -o filenames -F _assay assay assay-trial
