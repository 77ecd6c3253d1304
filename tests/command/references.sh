# Prefabs, links and wires between files, in deps, verify, pack, graph and info.
source "$(dirname "$0")/common.sh"

fresh() {
    rm -rf game
    cp -r "$here/castle" game
    succeeds convert game/hall.json game/hall.keel
}

fresh
printf '%s\n' "asset cellar.json" "asset tex/oak" "link cellar.json:box/lid" "link cellar.json:door" \
    "prefab props/crate.json" "wire cellar.json:door" >wanted
for file in game/hall.{json,keel}; do
    succeeds deps --long $file
    same wanted out
    succeeds verify $file
    has out "3 objects, 1 instance, 3 links (not followed"
    succeeds info $file
    has_line out "1 [0-9]+ [0-9]+% instance of props/crate.json"
    lacks out "(other)"
    succeeds graph $file
    has out 'label="instance of props/crate.json\n\"tex/oak\"", peripheries=2'
    has out 'f0 [label="cellar.json\ndoor"'
    has out 'n1 -> f1 [label="targets[1]", style=dashed'
    has out 'n1 -> f0 [label="on pulled\nopen()", penwidth=2'
    succeeds dump $file
    has out '{"@link": "cellar.json:door"}'
    has out '"$prefab": "props/crate.json"'
done
succeeds verify game
has_line out "game: ok, folder, 5 files"

# A link may lead into an instance, but not to what that has removed.
sed -i.old 's|"lid: name": "Loose lid"|"lid: $removed": true|' game/cellar.json && rm game/*.old
exits 1 verify game
has_line err 'keel: game/hall.keel: broken link: Lever "lever".targets\[1\] -> cellar.json:box/lid: that file has no such object'
lacks err ":door"

fresh
rm game/cellar.json
exits 1 verify game
has err 'hall.json: broken wire: Lever "lever".pulled -> cellar.json:door: there is no such file'
succeeds deps game
has_line out "hall.keel: cellar.json: missing"
has_line out "hall.keel: props/crate.json"

# A pack with such a problem is written with a warning, since its base may have the file.
exits 0 pack patch.kpak game
has err "keel: warning: game/hall.json: broken link"
exits 1 verify patch.kpak
has err "patch.kpak: hall.keel: broken link"
succeeds verify patch.kpak --with "$here/castle"
succeeds pack --strict --with "$here/castle" patch.kpak game
exits 1 pack --strict other.kpak game
[[ ! -e other.kpak ]] || fail "a broken pack was written"

fresh
rm game/props/crate.json
exits 1 verify game
has_line err "keel: game/cellar.json: missing prefab: props/crate.json"

fresh
sed 's|"lid"|"top"|g' "$here/castle/props/crate.json" >game/props/crate.json
exits 1 verify game
has_line err "keel: game/cellar.json: orphaned override: box/lid.name"
lacks err "hall.json: orphaned"

fresh
echo '{"keel": 2, "root": "v", "objects": [{"$id": "v", "$prefab": "cellar.json"}], "schema": {"root": "ref"}}' \
    >game/props/crate.json
exits 1 verify game
has_line err "keel: game/cellar.json: ring of prefabs: cellar.json -> props/crate.json -> cellar.json"

fresh
echo "old.json -> cellar.json" >game/keel-redirects.txt
sed 's|cellar.json|old.json|g' "$here/castle/hall.json" >game/hall.json
succeeds verify game
succeeds deps game
has_line out "hall.json: old.json: renamed to cellar.json"

# A damaged keel file is a problem in a pack too, even if nothing refers to it.
fresh
head -c 99 game/hall.keel >game/cut.keel
exits 0 pack cut.kpak game
has err "warning: game/cut.keel"
refuses 1 "cut.kpak: cut.keel" verify cut.kpak
