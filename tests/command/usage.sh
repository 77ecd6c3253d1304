# Help, the version, bad arguments and exit codes.
source "$(dirname "$0")/common.sh"

succeeds --version
has_line out "keel $version"
succeeds --help
cp out help
for command in dump info verify convert diff merge graph deps mv pack ls unpack; do
    has help "  $command "
    succeeds $command --help
    has out --max-nesting
    refuses 2 "is required; see keel $command --help" $command
done

refuses 2 "A command is required"
refuses 2 "not expected: frobnicate" frobnicate
refuses 2 "--colour" dump --colour level.keel
refuses 2 "level.json" dump level.keel level.json
refuses 2 "--max-size" dump --max-size lots level.keel
refuses 2 "--max-size" dump --max-size=-1 level.keel
refuses 2 "--max-memory" dump --max-memory=-1 level.keel
refuses 2 "--max-nesting" dump --max-nesting 0 level.keel

# A file may be named like a command or an option.
cp level.keel info
cp level.keel ./--help
succeeds verify info
has out "info: ok"
succeeds verify -- --help
has out "--help: ok"

# A failed write to standard output is a failure.
if [[ -w /dev/full ]]; then
    for arguments in {dump,info,verify,graph}" level.keel" --help --version; do
        code=0
        keel $arguments >/dev/full 2>err || code=$?
        [[ $code == 1 ]] || fail "keel $arguments gave $code on a full disk"
        has err "cannot write to standard output"
    done
fi
