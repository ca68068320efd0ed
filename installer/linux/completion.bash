# shellcheck shell=bash
# Commands and options are read from --help, so that they cannot go out of date. All else is a file.
_tensorloupe() {
  local word=${COMP_WORDS[COMP_CWORD]} commands chosen=() each offered
  commands=$("$1" --help | sed -nE '/^(Subcommands|SUBCOMMANDS):/,$s/^  ([a-z]+) .*/\1/p')
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if ((${#chosen[@]} == 0)) && grep --quiet --line-regexp --fixed-strings -- "$each" <<<"$commands"; then
      chosen=("$each")
    fi
  done
  if [[ $word == -* ]]; then
    offered=$("$1" "${chosen[@]}" --help | grep --only-matching -- '--[a-z][a-z-]*' | sort -u)
  elif ((${#chosen[@]} == 0)); then
    offered=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${offered-}" -- "$word")
}
complete -o default -F _tensorloupe tensorloupe tensorloupe-cli
