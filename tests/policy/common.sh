# shellcheck shell=bash
# What the tests of `ember policy` share.
source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

# `ember policy $2` exits with status $1, and its report matches the glob $3 somewhere.
gives() {
  capture bash -c "ember policy $2"
  [[ $status == "$1" && $out == *$3* ]]
  verdict "ember policy $2${case_name:+, for $case_name}" "status $1 and $3"
}

# Writes the file $1 from the printf format $2, making its folder.
write() {
  mkdir -p "$(dirname "$1")"
  # shellcheck disable=SC2059
  printf -- "$2" >"$1"
}

# The policy whose text is $2 gives status $1 and a report like $3 for the documents $4, or pod.yaml.
policy_gives() {
  printf '%s\n' "$2" >policy.lua
  case_name=$2 gives "$1" "policy.lua ${4-pod.yaml}" "$3"
}

write pod.yaml 'kind: Pod\nspec:\n  privileged: true\n  ports: [80, 443]\n'
write good.yaml 'kind: Pod\nspec: {}\n'
write rule.lua 'if input.spec.privileged then deny("privileged", input.spec, "privileged") end\n'
