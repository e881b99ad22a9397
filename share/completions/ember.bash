# shellcheck shell=bash
# Completion for ember and its stages. It reads subcommands and flags from their --help.

_ember() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 subcommands='' subcommand='' word words
  if [[ ${program##*/} == ember ]]; then
    subcommands=$("$program" --help | sed -n 's/^  ember \([a-z]*\) .*  .*/\1/p')
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
      [[ -z $subcommand && $'\n'$subcommands$'\n' == *$'\n'"$word"$'\n'* ]] && subcommand=$word
    done
    [[ -z $subcommand ]] || subcommands=''
  fi

  # Bash splits `--flag=value` into three words.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD-2]}
  case $previous,$current in
    --error-format,*) words='human json github' ;;
    --format,*) words='human json github sarif junit' ;;
    --input-format,*) words='json jsonl yaml toml' ;;
    --output,*) words='text json' ;;
    *,-*)
      [[ -z $subcommands ]] || subcommand=run
      words=$("$program" ${subcommand:+"$subcommand"} --help-all |
        sed -nE 's/^  (-. \[ )?(--?[a-zA-Z][a-z-]*).*/\2/p')
      ;;
    *)
      words=$subcommands
      compopt -o filenames 2>/dev/null
      local wants_files=yes
      ;;
  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$current"
    [[ -z ${wants_files-} ]] || compgen -f -- "$current"
  )
}

complete -o default -F _ember ember ember-{lex,parse,compile,vm,interp,native,explore,link,check,lsp,lua,policy}
