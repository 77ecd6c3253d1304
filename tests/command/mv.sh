# Renaming a file, with the keys that name it.
source "$(dirname "$0")/common.sh"

fresh() {
    rm -rf game before
    cp -r "$here/castle" game
    succeeds convert game/hall.json game/hall.keel
    cp -r game before
}
unchanged() { diff -r before game >out || fail "the folder has changed"; }

# Only the keys change: not comments, layout, ids or strings that look the same.
fresh
succeeds mv game cellar.json rooms/down.json
has_line out "cellar.json -> rooms/down.json"
has_line out "hall.keel: rewritten"
[[ ! -e game/cellar.json ]] || fail "the old file is still there"
same before/cellar.json game/rooms/down.json
sed -e 's|cellar.json:|rooms/down.json:|g' -e 's|"./cellar.json"|"rooms/down.json"|' before/hall.json >wanted
same wanted game/hall.json
succeeds convert wanted wanted.keel
same wanted.keel game/hall.keel
has_line game/keel-redirects.txt "cellar.json -> rooms/down.json"
succeeds verify game

# A save from before the rename still leads to the file, through chains and back, and from a pack.
for step in "rooms/down.json deep.json" "deep.json cellar.json" "cellar.json deep.json"; do
    succeeds mv game $step
    succeeds verify before/hall.keel wanted.keel --with game
    succeeds pack game.kpak game
    succeeds verify before/hall.keel wanted.keel --with game.kpak
done
[[ ! -e game/rooms ]] || fail "an empty folder was left"
printf '%s\n' "cellar.json -> deep.json" "rooms/down.json -> deep.json" >wanted
grep -v '^#' game/keel-redirects.txt >lines
same wanted lines
refuses 1 'it has been renamed to "deep.json"' mv game cellar.json other.json
refuses 1 'old saves take "cellar.json" for "deep.json"' mv game hall.json cellar.json

# Assets, prefabs and whole folders, from the working folder.
fresh
(cd game && keel mv tex/oak tex/elm && keel mv props things/ && keel mv hall.json things) >out
has game/things/hall.json '"$prefab": "things/props/crate.json", "name": "tex/oak"'
has game/things/hall.json '{"$id": "tex/oak", "$class": "Sign", "skin": "tex/elm"}'
has game/cellar.json '{"tex/elm": 1}'
succeeds deps game/hall.keel
printf '%s\n' cellar.json tex/elm things/props/crate.json >wanted
same wanted out
succeeds verify game

# A key may be spelt like a word of the schema.
: >game/string
succeeds mv game string rope
lacks out rewritten

# An override that removes a wire between files names that file too.
fresh
cat >game/quiet.json <<'JSON'
{"keel": 2, "root": "q", "schema": {"root": "ref"}, "objects": [
  {"$id": "q", "$prefab": "hall.json", "$unwire(pulled, $root, \"Thing.open@cellar.json:door\")": true}]}
JSON
succeeds convert game/quiet.json game/quiet.keel
cp game/quiet.keel game/quiet2.keel
succeeds mv game cellar.json down.json
for file in quiet.json quiet.keel quiet2.keel; do
    succeeds dump game/$file
    has out 'Thing.open@down.json:door'
done

# The name of an override may have an asset's key. Its prefab tells that from a string.
fresh
sed 's/"asset"/"string"/' game/props/crate.json >game/plain.json
for prefab in props/crate plain; do
    cat >game/uses_${prefab#*/}.json <<JSON
{"keel": 2, "root": "q", "schema": {"root": "ref"}, "objects": [
  {"\$id": "q", "\$prefab": "$prefab.json", "lid: skins[\"tex/oak\"]": 2}]}
JSON
    succeeds convert game/uses_${prefab#*/}.{json,keel}
done
succeeds deps game
has_line out "uses_crate.keel: tex/oak"
lacks out "uses_plain.keel: tex/oak"
mkdir game/levels
for form in json keel; do
    cp game/uses_crate.$form game/levels
    succeeds deps game/levels/uses_crate.$form
    has_line out "tex/oak"
    succeeds deps game/uses_plain.$form
    lacks out "tex/oak"
done
mv game/levels alone
exits 0 deps alone/uses_crate.keel
lacks out "tex/oak"
has err '"tex/oak" in an override may be an asset'
succeeds mv game tex/oak tex/elm
for form in json keel; do
    succeeds dump game/uses_crate.$form
    has out '"lid: skins[\"tex/elm\"]": 2'
    succeeds dump game/uses_plain.$form
    has out '"lid: skins[\"tex/oak\"]": 2'
done

# Files as editors save them, and one typed without a schema.
fresh
{ printf '\xEF\xBB\xBF'; sed 's/$/\r/' before/hall.json; } >game/hall.json
printf '\xEF\xBB\xBF# Mine\r\nzoo -> hall.json' >game/keel-redirects.txt
sed 's|props/crate|box|' game/hall.json >wanted
echo '{"root": "a", "objects": [{"$id": "a", "$prefab": "props/crate.json"}]}' >game/typed.json
echo '{"root": {"next": "props/crate.json"}}' >game/untyped.json
echo '{"uri": "props/crate.json"}' | tee foreign >game/model.gltf
exits 0 mv game props/crate.json box.json
same wanted game/hall.json
same foreign game/model.gltf
has game/typed.json '"$prefab": "box.json"'
has_line err "keel: untyped.json: it may still have an old key.*"
printf '\xEF\xBB\xBF# Mine\r\nprops/crate.json -> box.json\r\nzoo -> hall.json\r\n' >wanted
same wanted game/keel-redirects.txt

# What it refuses changes nothing.
fresh
succeeds mv --dry-run game cellar.json down.json
has out "hall.json: rewritten"
refuses 1 '"hall.json" is there already' mv game cellar.json hall.json
refuses 1 '"hall.json" is there already' mv game cellar.json Hall.json
refuses 1 "no such file" mv game attic.json loft.json
refuses 1 "is not a key" mv game cellar.json ../cellar.json
refuses 1 "lies inside it" mv game props props/old
refuses 1 "list of renamed keys" mv game cellar.json keel-redirects.txt
refuses 1 "cannot make the folder" mv game cellar.json hall.keel/cellar.json
refuses 1 "use keel mv game cellar.json NEW" mv game/cellar.json game/down.json
refuses 2 "KEYS" mv cellar.json
unchanged
for spoil in "head -c 99 hall.keel >cut.keel" "head -c 99 hall.json >cut.json" \
    "ln -s cellar.json alias.json" "echo '<<<<<<< HEAD' >keel-redirects.txt"; do
    fresh
    (cd game && eval "$spoil") && (cd before && eval "$spoil")
    exits 1 mv game cellar.json down.json
    unchanged
done

# A write that fails half way is taken back.
fresh
sed "s|only a string|$(repeat 5000 x)|" game/hall.json | tee before/wide.json >game/wide.json
(trap '' XFSZ && ulimit -f 4 && exits 1 mv game cellar.json rooms/down.json)
has err "wide.json"
unchanged
