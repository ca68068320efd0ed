#compdef tensorloupe tensorloupe-cli
# Commands and options are read from --help, so that they cannot go out of date. All else is a file.
local -a offered chosen
offered=(${(f)"$($words[1] --help | sed -nE '/^(Subcommands|SUBCOMMANDS):/,$s/^  ([a-z]+) .*/\1/p')"})
chosen=(${${words[2,CURRENT-1]}:*offered})
if [[ $PREFIX == -* ]]; then
  compadd -- ${(fu)"$($words[1] $chosen[1] --help | grep -o -- '--[a-z][a-z-]*')"}
elif (( $#offered && ! $#chosen )); then
  compadd -a offered
else
  _files
fi
