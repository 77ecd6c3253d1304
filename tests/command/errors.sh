# Each error says what the user of a command can do, and each limit can be raised.
source "$(dirname "$0")/common.sh"

: >empty
echo "hello" >prose
printf '\x89PNG\r\n\x1a\n' >picture
echo "version https://git-lfs.github.com/spec/v1" >pointer
printf '\xFF\xFE{\0}\0' >wide
for command in dump info verify graph; do
    refuses 1 "missing: cannot open" $command missing
    [[ $command == verify ]] || refuses 1 "cannot open" $command .
    refuses 1 "empty: this is not a keel file: it is empty" $command empty
done
refuses 1 "neither keel's signature nor JSON" dump prose
refuses 1 "not a keel file" dump picture
refuses 1 "git lfs pull" dump pointer
refuses 1 "save it as UTF-8" dump wide
refuses 1 "it is a stream, which only keel verify reads" dump "$golden/stream.keel"

# edited SCRIPT TEXT: the level is refused after this edit.
edited() {
    sed "$1" level.json >edited
    refuses 1 "$2" verify edited
}
edited 's/^  "root": "hall",/<<<<<<< HEAD/' "line 3: it has a merge conflict marker"
edited 's/"root": "hall"/"keel": 3, &/' "use a newer keel"
edited 's/"loot": \["coin"\]/"loot": []/' "name it in a field that does, or remove it"
edited 's/"$class": "Room"/"$class": "Cave"/' "Cave is not in the file's schema; add it there"
edited 's/"name": "Lever"/"size": 1/' "size is not in the file's schema; add it there"
edited 's/"slowly"/[1]/' "this constant has no type"
echo '{"root": 1}' >untyped
refuses 1 "the root's type; add it there" dump untyped

for file in level.keel level.json; do
    refuses 1 "more than --max-size allows" info --max-size 100 $file
    refuses 1 "raise --max-memory" info --max-memory 1k $file
    succeeds info --max-size 1M --max-memory 2GiB $file
done

# Deep enough to overflow an ordinary stack. ASan's own stack would make this ten times slower.
ASAN_OPTIONS+=:detect_stack_use_after_return=0
{
    echo '{"schema": {"root": "Link", "structs": {"Link": {"next": {"optional": "Link"}}}}, "root":'
    repeat 40000 '{"next":'
    echo null
    repeat 40001 '}'
} >deep.json
refuses 1 "raise --max-nesting" verify deep.json
succeeds convert --max-nesting 40000 deep.json deep.keel
refuses 1 "raise --max-nesting" verify deep.keel
succeeds info --max-nesting 40000 deep.keel
succeeds graph --max-nesting 40000 deep.keel
