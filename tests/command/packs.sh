# Making, listing, checking and unpacking packs.
source "$(dirname "$0")/common.sh"

mkdir -p art/tex art/empty "art/音 楽"
repeat 2000 "brick" >art/tex/wall.png
printf 'la' >"art/音 楽/theme.txt"
: >art/nothing
cp level.keel art

succeeds pack game.kpak art
succeeds ls game.kpak
has_line out "10000 10000 - tex/wall.png"
[[ $(cut -c35- out | tr '\n' ,) == "key,level.keel,nothing,tex/wall.png,音 楽/theme.txt," ]] ||
    fail "the keys are not these, sorted"
succeeds pack --zstd --level 19 --align 4096 small.kpak art
succeeds ls small.kpak
has_line out "10000 [0-9]{2} zstd tex/wall.png"
rmdir art/empty
for pack in game.kpak small.kpak; do
    succeeds verify $pack
    has_line out "$pack: ok, pack, 4 entries"
    succeeds info $pack
    has_line out "1 [0-9]+ [0-9]+% .png"
    has_line out "4 $(($(wc -c <$pack))) 100% \(total\)"
    succeeds unpack $pack "new/$pack"
    diff -r art "new/$pack"
done
has_line <(keel info small.kpak) "- [0-9]{4,5} [0-9]+% \(padding\)"

# The bytes depend on nothing but the keys and contents, and a pack is never put in itself.
echo "left by a crash" | tee art/tex/.keel-12-345.tmp >art/tex/.keel-unfinished-0.tmp
ln -s art link
for out in art/self.kpak link/self.kpak art/tex/../self.kpak; do
    succeeds pack $out ./art/
    same game.kpak art/self.kpak
done
rm art/self.kpak art/tex/.keel-*.tmp

# What tools keep in a folder is left out unless asked for, and inner links are followed.
mkdir -p project/.git/objects project/tex/.svn
touch project/{.git/objects/1,.gitignore,.DS_Store,tex/.svn/entries,tex/Thumbs.db,tex/wall~}
echo "brick" | tee project/.palette >project/tex/wall
ln -s tex project/skins
ln -s absent project/dangles
ln -s ../../level.json project/.git/outside
succeeds pack project.kpak project
succeeds ls project.kpak
[[ $(cut -c35- out | tr '\n' ,) == "key,.palette,skins/wall,tex/wall," ]] || fail "not these keys"
has_line out "6 6 - skins/wall"
rm project/{.git/outside,skins}
succeeds pack --all project.kpak project
succeeds verify project.kpak
has_line out "project.kpak: ok, pack, 8 entries"

mkdir none
succeeds pack none.kpak none
succeeds info none.kpak
succeeds unpack none.kpak made
[[ -d made ]] || fail "the folder was not made"

# A folder that cannot be packed leaves the old pack as it was.
cp game.kpak before
unpackable() {
    refuses 1 "$2" pack game.kpak art
    same before game.kpak
    rm "art/$1"
}
touch art/nul.txt && unpackable nul.txt "device"
ln -s ../level.json art/alias && unpackable alias "it is a link"
[[ -e art/Nothing ]] || { touch art/Nothing && unpackable Nothing "differ only in case"; }
refuses 1 "cannot open the folder" pack game.kpak absent
refuses 1 "more than --max-size allows" pack --max-size 9999 game.kpak art
refuses 1 "tex/wall.png: it takes 10000 bytes" unpack --max-size 9999 small.kpak limited
refuses 1 "more than --max-size allows" ls --max-size 10 game.kpak
refuses 2 "power of two" pack --align 24 game.kpak art
refuses 2 "--level" pack --zstd --level 23 game.kpak art
refuses 2 "--zstd" pack --level 3 game.kpak art

for command in dump graph; do
    refuses 1 "game.kpak: this is a pack" $command game.kpak
done
refuses 1 "this is a pack" convert game.kpak game.json
refuses 1 "not a keel pack" ls level.keel

# Damage names its entry, and leaves no part of it.
{ head -c 5000 game.kpak; printf '?'; tail -c +5002 game.kpak; } >spoilt
refuses 1 "spoilt: tex/wall.png (offset" verify spoilt
refuses 1 "spoilt: tex/wall.png (offset" unpack spoilt partly
[[ -z $(ls -A partly/tex) ]] || fail "part of a damaged entry was left"
refuses 1 "checksum" unpack --overwrite spoilt new/game.kpak
diff -r art new/game.kpak
head -c 5000 game.kpak >short
refuses 1 "cut short" verify short

# Files that are there stop it before it writes, unless they are to be replaced.
mkdir -p used/tex outside
echo "mine" | tee used/other >outside/wall.png
ln outside/wall.png used/tex/wall.png
refuses 1 "wall.png: it is there already; pass --overwrite" unpack game.kpak used
[[ ! -e used/level.keel ]] || fail "it wrote before it refused"
succeeds unpack --overwrite game.kpak used
same art/tex/wall.png used/tex/wall.png
has used/other mine

# blocked TEXT COMMAND...: it writes nothing after the command has put something in its way.
blocked() {
    rm -rf target && mkdir -p target/tex && "${@:2}"
    refuses 1 "$1" unpack --overwrite game.kpak target
    [[ ! -e target/level.keel ]] || fail "it wrote before it refused"
}
link_folder() { rmdir target/tex && ln -s "$1" target/tex; }
blocked "is a link" link_folder ../outside
blocked "is a link" link_folder ../outside/absent
blocked "is a link" ln -s ../../outside/wall.png target/tex/wall.png
blocked "is a link" ln -s "$work/outside/absent" target/nothing
blocked "where the pack has a file" mkdir target/nothing
blocked "where the pack has a file" mkfifo target/nothing
blocked "where the pack has a folder" touch "target/音 楽"
[[ $(ls -A outside) == wall.png && $(cat outside/wall.png) == mine ]] || fail "it wrote outside"
refuses 1 "cannot make the folder" unpack game.kpak level.keel

# The folder that is named may be a link.
ln -s made way
succeeds unpack game.kpak way
diff -r art made
