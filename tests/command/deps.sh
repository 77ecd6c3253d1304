# The assets that files name.
source "$(dirname "$0")/common.sh"

mkdir -p game/tex
cp "$golden/assets.keel" game/north.keel
succeeds convert game/north.keel game/south.json
printf '%s\n' tex/lost tex/wall 空.png >wanted
for file in game/north.keel game/south.json; do
    succeeds deps $file
    same wanted out
done
succeeds deps level.keel
[[ ! -s out ]] || fail "a file with no assets listed some"
succeeds info game/north.keel
has out "(asset keys)"
lacks out "(other)"

# Pictures, streams and other programs' JSON are passed over.
printf '\x89PNG\r\n\x1a\n' >game/空.png
: >game/tex/wall
echo '{"asset": {"version": "2.0"}}' >game/model.gltf
cp "$golden/stream.keel" level.keel game
for file in north.keel south.json; do
    printf "$file: %s\n" "tex/lost: missing" tex/wall 空.png
done >wanted
for option in --align=1 --zstd; do
    succeeds pack $option game.kpak game
    succeeds deps game.kpak
    same wanted out
done

# A bad file is named, and the rest are listed.
head -c 60 level.keel >game/cut.keel
head -c 60 game/south.json >game/cut.json
exits 0 pack game.kpak game
exits 1 deps game.kpak
same wanted out
has err "game.kpak: cut.keel"
has err "game.kpak: cut.json"
