# keel diff and keel merge. tests/merge has the rules of the merge itself.
source "$(dirname "$0")/common.sh"

# edit NAME EXPRESSION: makes NAME.json and NAME.keel from the saved level.
succeeds convert level.json base.json
succeeds convert base.json base.keel
edit() {
    sed "$2" base.json >"$1.json"
    succeeds convert "$1.json" "$1.keel"
}
edit iron 's/Brass key/Iron key/'
edit gold 's/Brass key/Gold\\u001b[2Jkey/; s/Great hall/Small hall/'
edit south 's/North door/South door/'
edit both 's/Brass key/Iron key/; s/North door/South door/'

succeeds diff base.json iron.keel
has_line out 'key.name: "Brass key" -> "Iron key"'
succeeds diff base.json base.keel --exit-code
[[ ! -s out ]] || fail "equal files differ"
exits 3 diff base.keel iron.keel --exit-code
succeeds diff /dev/null base.keel
has_line out "key: new Item"
refuses 1 "missing.keel" diff base.keel missing.keel
refuses 2 "two files" diff base.keel

# The output has the form that its name asks for, whatever the inputs have.
succeeds merge base.json iron.keel south.json -o out.json
same out.json both.json
has out.json "// A small level"
succeeds merge base.keel iron.json south.keel -o out.keel
same out.keel both.keel

# An input that is replaced keeps its form.
cp iron.json text.keel
succeeds merge base.json text.keel south.json -o text.keel
same text.keel both.json

exits 3 merge base.json iron.json gold.json -o clash.json --marker-size 9
has err 'clash.json: key.name: ours has "Iron key", theirs has "Gold\x1B[2Jkey" (it was "Brass key")'
has err "1 clash"
has_line clash.json "<<<<<<<<< ours"
has clash.json "Small hall"
refuses 1 "conflict marker" verify clash.json

exits 0 merge base.json iron.json gold.json -o settled.json --theirs
same settled.json gold.json

# A binary file has no room for both sides, even if it replaces theirs.
cp gold.keel clash.keel
echo earlier >clash.keel.theirs
exits 3 merge base.keel iron.keel clash.keel -o clash.keel
has err "clash.keel.theirs2 has theirs"
has clash.keel.theirs earlier
same clash.keel.theirs2 gold.keel
succeeds diff iron.keel clash.keel
has_line out 'hall.name: "Great hall" -> "Small hall"'
lacks out key.name

# After a bad input, ours is as it was.
: >empty
for form in json keel; do
    head -c 300 south.$form >cut.$form
    cp iron.$form ours.$form
    for theirs in cut.$form clash.json empty; do
        refuses 1 "$theirs" merge base.$form ours.$form $theirs -o ours.$form
        same ours.$form iron.$form
    done
done
refuses 1 "nowhere" merge base.json iron.json south.json -o nowhere/out.json
refuses 1 "--max-size allows" merge base.json iron.json south.json -o out.json --max-size 100

# Every kind of value lasts through a merge that rewrites the file.
for sample in "${samples[@]}"; do
    succeeds convert "$sample" a.json
    succeeds convert a.json a.keel
    { echo "// ours"; cat a.json; } >b.json
    succeeds merge a.json b.json a.keel -o c.json
    same c.json b.json
    succeeds merge a.json b.json a.keel -o c.keel
    same c.keel a.keel
    succeeds diff a.json a.keel --exit-code
done

# It finds a prefab from a folder above the level, to see what a removed member owns.
cp -r "$here/castle" game
mkdir game/rooms
for side in base:'"name": ""' ours:'"box: $removed": true' in:'"box/lid: name": ""' out:'"door: name": ""'; do
    echo '{"keel": 2, "root": "a", "schema": {"root": "ref"}, "objects": [
        {"$id": "a", "$prefab": "cellar.json", '"${side#*:}"'}]}' >"game/rooms/${side%%:*}.json"
done
succeeds merge game/rooms/{base,ours,out}.json -o out.json
exits 3 merge game/rooms/{base,ours,in}.json -o out.json
has err "ours removes the member, theirs sets box/lid: name"
