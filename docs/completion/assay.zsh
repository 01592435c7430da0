#compdef assay assay-trial
# zsh completion. Install it as _assay in a folder on $fpath.

local program=$words[1] command=${${words[1]:t}#assay-} operands='*:target:_files'
local -a all fetching reading reporting failing judging trust checking verbs own

_assay_rules() {
  compadd "$@" -- ${(f)"$($program rules | grep -oE '[a-z]+\.[a-z0-9.-]+  ' | tr -d ' ')"}
}
_assay_limits() {
  compadd -S = -- ${(f)"$($program --help | sed -n 's/^  \([a-z-]*\)=.*/\1/p')"}
}
_assay_first() {
  _describe command verbs
  _files
}

verbs=(
  'inspect:say what an archive holds, and what an install would run'
  'show:print one member'
  'diff:compare two releases, reports or receipts'
  'verify:check digests, signatures and provenance'
  'card:draft a test plan for assay-trial'
  'render:print a saved report or receipt in any format'
  'rules:explain the rules that findings cite'
)
all=(
  '(-o --output)'{-o+,--output=}'[write here; the extension sets the format]:file:_files'
  '(- *)'{-h,--help}'[print the options]'
  '(- *)--version[print the version]'
)
reading=(
  '--offline[use only the cache]'
  '--cache=[keep downloads here]:folder:_files -/'
  '*--limit=[change a limit]:limit:_assay_limits'
)
fetching=(
  $reading
  '--registry=[use this npm registry]:URL:'
  '--allow-host=[trust a lockfile or project that names these hosts]:hosts:_hosts'
  '(-j --jobs)'{-j+,--jobs=}'[use this many cores]:cores:'
)
reporting=(
  '--format=[output format]:format:(text json markdown html sarif cyclonedx)'
  '(-v --verbose)'{-v,--verbose}'[list everything]'
)
failing=('--fail-on=[exit 1 at this severity]:severity:(none low medium high)')
judging=($reporting $failing '--waivers=[accept the findings that this file names]:file:_files')
trust=('--trust=[trust these PEM roots for code signatures]:file:_files')
checking=(
  $trust
  '--sha256=[demand this SHA-256]:digest:'
  '--integrity=[demand this integrity string]:SRI:'
  '--checksums=[demand the digest that this list gives]:file:_files'
  '--attestations=[verify these Sigstore bundles]:file:_files'
  '--repository=[demand provenance from this repository]:URL:'
  '--sigstore-root=[use this trusted_root.json]:file:_files'
  '--registry-keys=[use these registry signing keys]:file:_files'
)

if [[ $command != trial ]]; then
  if (( CURRENT > 2 && $verbs[(I)${(b)words[2]}:*] )); then
    command=$words[2]
    shift words
    (( CURRENT-- ))
  else
    command=inspect
    operands='*:command or target:_assay_first'
  fi
  fetching+=('--as=[read a tarball this way]:reading:(npm archive)')
fi

case $command in
  inspect) own=($fetching $judging $checking '--deps[inspect the dependencies too]') ;;
  verify) own=($fetching $judging $checking
    '--installed=[compare node_modules with the lockfile]:folder:_files -/') ;;
  show) own=($fetching) ;;
  diff) own=($fetching $judging $trust '--patch[print a unified diff of text members]') ;;
  card) own=($fetching $reporting $failing
    '--host=[host class]:host:(linux macos windows)'
    '--adapter=[how to call the SDK]:adapter:{compadd mxc mxc-node srt bubblewrap; _files}'
    '--policy=[the policy to request]:file:_files'
    '--tests=[the tests to require]:tests:_sequence compadd - fs net proc ui cleanup') ;;
  render) own=($reading $judging) ;;
  rules) own=($reporting) operands='*:rule:_assay_rules' ;;
  trial) own=($fetching $reporting
    '--allow-execution=[run the artifact that has this digest]:SHA-256:'
    '--with=[supply dependencies, read-only]:folder:_files -/'
    '--artifact=[where the artifact is now]:file:_files') ;;
esac

_arguments -s -S $all $own $operands
