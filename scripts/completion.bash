# shellcheck shell=bash
# Bash completion for bench. It knows only what the program's --help says, so it also serves
# a program of your own: complete -o default -F _bench PROGRAM

# The help of this command line, with each option, operand or command on one line.
_bench_help() {
  COLUMNS=1000 "$@" --help 2>/dev/null </dev/null |
    awk 'match($0, /[^ ]/) > 20 { printf " %s", substr($0, RSTART); next } { printf "\n%s", $0 }'
}

# The names in the sections of a help whose titles match $1.
_bench_names() { awk -v title="$1" '/^[^ ]/ { on = $0 ~ title } on && /^  [a-z]/ { print $1 }'; }

# The values that a line of help lists, as in "--x NAME  What it is: a, b, or c to do so [a]".
_bench_choices() {
  sed -E 's/^ *[^ ].* (NAME|LIST|REQUIRED) +//; s/ *\[.*//; s/.*(: |one of )//; s/:N\b/:0/' |
    awk -F ', (or )?' 'NF > 1 && $1 !~ / / {
      for (i = 1; i <= NF; ++i) { sub(/ .*/, "", $i); if ($i !~ /\+/) print $i } }'
}

_bench() {
  COMPREPLY=()
  # COMP_WORDS is split at = and :, which values have, so the line is split anew.
  local line=${COMP_LINE:0:COMP_POINT} words word='' previous
  read -ra words <<<"$line"
  if [[ $line != *[[:blank:]] ]]; then
    word=${words[-1]}
    unset 'words[-1]'
  fi
  [[ " ${words[*]} " != *" -- "* ]] || return 0
  previous=${words[-1]}
  if [[ $word == --*=* ]]; then previous=${word%%=*} word=${word#*=}; fi

  local path=("${words[0]/#\~/$HOME}") help workloads offers kept='' row each
  help=$(_bench_help "${path[@]}")
  workloads=$(_bench_names '^(Workloads|WORKLOADS):' <<<"$help")
  offers=$(_bench_names : <<<"$help")
  if ((${#words[@]} > 1)); then
    grep -qxF -- "${words[1]}" <<<"$offers" || return 0
    path+=("${words[1]}")
    help=$(_bench_help "${path[@]}")
    offers=$(grep -E '^ +SUITE ' <<<"$help" | _bench_choices)
    if [[ $help == *WORKLOAD* ]]; then
      offers=$(sort -u <<<"$offers"$'\n'"$workloads")
      for each in "${words[@]:2}"; do
        grep -qxF -- "$each" <<<"$workloads" || continue
        help=$(_bench_help "${path[@]}" "$each") offers=''
        break
      done
    fi
  fi

  local options
  options=$(sed -nE 's/^ +(-[a-zA-Z]), *(--.*)/\1 \2/p; s/^ +(--.*)/- \1/p' <<<"$help")
  row=$(awk -v flag="$previous" '$1 == flag || $2 == flag' <<<"$options")
  if [[ $row =~ ^-.?\ --[^\ ]+\ ([A-Z][^\ a-z]*)(\ |$) ]]; then
    case ${BASH_REMATCH[1]} in
      FILE | DIR) return 0 ;;
      NAME | LIST) offers=$(_bench_choices <<<"$row") ;;
      *) offers='' ;;
    esac
    [[ $previous != --impl ]] || offers+=$'\n'$(compgen -f -- "${word##*,}" | grep -E '\.(py|cpp|cu|so)$')
    compopt +o default 2>/dev/null
    if [[ $word == *,* ]]; then kept=${word%,*},; fi
  elif [[ $word == -* ]]; then
    offers=$(awk '{ print $2 }' <<<"$options")
  elif [[ $help == *$'\n'*' SUITE REQUIRED'* ]]; then
    compopt -o filenames 2>/dev/null
    offers+=$'\n'$(compgen -f -- "$word")
  fi

  # Bash replaces only what follows the last colon.
  local stem=''
  if [[ $word == *:* && $COMP_WORDBREAKS == *:* ]]; then stem=${word%:*}:; fi
  while IFS= read -r each; do
    [[ -n $each && $kept$each == "$word"* ]] || continue
    each=$kept$each
    COMPREPLY+=("${each#"$stem"}")
  done <<<"$offers"
}

complete -o default -F _bench bench
