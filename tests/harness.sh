# shellcheck shell=bash
# What the shell tests share. Each is started as `TEST TOOLS_FOLDER [ARG...]`, works in a scratch
# folder with Ember's executables on its PATH, and reports in TAP.

tools=$(realpath "$1")
tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
export tools tests PATH=$tools:$PATH LC_ALL=C.UTF-8
unset NO_COLOR EMBER_PATH LUA_PATH LUA_PATH_5_4 LUA_CPATH LUA_CPATH_5_4 LUA_INIT LUA_INIT_5_4
cd "$scratch" || exit
checks=0
failures=0

conclude() {
  local status=$?
  rm -rf "$scratch"
  echo "1..$checks"
  exit $((status != 0 || failures != 0 || checks == 0))
}
trap conclude EXIT

# With TEST_SAMPLE=N, a bulk suite runs about one case in N.
sample=${TEST_SAMPLE:-1}

# Whether the case named $1 is to be run. Other cases coming and going do not change the answer.
in_sample() {
  ((sample == 1)) || (($(cksum <<<"$1" | cut -d ' ' -f 1) % sample == 0))
}

# Runs a command, leaving its results in $status, $out and $err.
capture() {
  timeout 600 "$@" >"$scratch/.out" 2>"$scratch/.err" </dev/null
  status=$?
  out=$(<"$scratch/.out")
  err=$(<"$scratch/.err")
}

# Records the exit status of the command before it as the result of check $1, which wanted $2.
# shellcheck disable=SC2319  # That command is usually a condition.
verdict() {
  local result=$? name=${1//[$'\n#']/ }
  checks=$((checks + 1))
  if ((result == 0)); then
    echo "ok $checks - $name"
  else
    failures=$((failures + 1))
    echo "not ok $checks - $name"
    printf '\nFAILED: %s\n--- wanted\n%s\n--- got status %s; stdout:\n%s\n--- stderr:\n%s\n' \
      "$1" "${2-}" "${status-}" "${out:0:3000}" "${err:0:3000}" >&2
  fi
}

# The shell command $1 succeeds, printing exactly $2 and nothing on stderr.
prints() {
  capture bash -c "$1"
  [[ $status == 0 && $out == "$2" && -z $err ]]
  verdict "$1" "$2"
}

# The shell command $1 succeeds, and its stdout matches the glob $2 somewhere.
shows() {
  capture bash -c "$1"
  [[ $status == 0 && $out == *$2* ]]
  verdict "$1" "$2"
}

# The shell command $2 exits with status $1, and reports one error, which matches the glob $3.
fails() {
  capture bash -c "$2"
  [[ $status == "$1" && $err == *$3* && $err != *error:*error:* ]]
  verdict "$2" "status $1 and one error: $3"
}

# Runs the script $2 the way that mode $1 names, with the flags that follow.
run_in_mode() {
  local mode=$1 script=$2
  shift 2
  case $mode in
    vm) capture ember run "$@" "$script" ;;
    walker) capture ember run --interp "$@" "$script" ;;
    gc-stress) capture ember run --gc-stress "$@" "$script" ;;
    walker-gc-stress) capture ember run --interp --gc-stress "$@" "$script" ;;
    no-optimize) capture ember run --no-optimize "$@" "$script" ;;
    no-jit) capture ember run --no-jit "$@" "$script" ;;
    gc-every) capture ember run --jit-threshold 2 --gc-every 7 "$@" "$script" ;;
    gc-slices) capture ember run --jit-threshold 2 --gc-slices 2 "$@" "$script" ;;
    jit-*) capture ember run --jit-threshold "${mode#jit-}" "$@" "$script" ;;
    text)
      # shellcheck disable=SC2016  # The inner shell expands these.
      capture bash -c 'ember-lex "$0" | ember-parse | ember-compile | ember-vm "$@"' "$script" "$@"
      ;;
    *) exit 2 ;;
  esac
}
