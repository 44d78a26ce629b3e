#!/bin/bash
# man-page.sh HSATEST OUTPUT: fills hsatest.1.in with the program's own help, so the two cannot disagree.
set -euo pipefail

hsatest=$1
template=$(dirname "${BASH_SOURCE[0]}")/hsatest.1.in

help_of() {
    LC_ALL=C "$hsatest" "$@" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/…/.../g'
}

describe_command() {
    help_of "$1" | awk '
        NR == 2 { sub(/^ +/, ""); print ".SS \"" $0 "\"" }
        NR == 4 { print $0 "." }
        /^  \\-/ && !/\\-\\-help/ {
            split(substr($0, 3), parts, /  +/)
            print ".TP\n.B " parts[1] "\n" parts[2] "."
        }'
}

describe_commands() {
    local command
    for command in $(help_of | awk '/^  [a-z]/ { print $1 }'); do
        describe_command "$command"
    done
}

version=$("$hsatest" --version)
{
    sed -e "s/@VERSION@/$version/" -e '/^@COMMANDS@$/,$d' "$template"
    describe_commands
    sed '1,/^@COMMANDS@$/d' "$template"
} | gzip -9n >"$2"
