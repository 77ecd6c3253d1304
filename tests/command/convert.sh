# convert and dump lose nothing, and a failure leaves OUT as it was.
source "$(dirname "$0")/common.sh"

succeeds convert level.keel clean.JSON
succeeds convert clean.JSON again.Keel
succeeds dump again.Keel
same out clean.JSON
succeeds dump level.json
same out clean.JSON
has out '"$id": "guard"'

for file in "${samples[@]}"; do
    succeeds convert "$file" golden.json
    succeeds convert golden.json golden.keel --no-ids
    succeeds dump "$file"
    mv out original.json
    succeeds dump golden.keel
    same out original.json
    # Only the ids differ: dump's follow from the objects' positions, and convert's are random.
    same <(sed -E 's/-[0-9a-z]{8,13}"/"/g' out) <(sed -E 's/-[0-9a-z]{8,13}"/"/g' golden.json)
    # That one has two structs with the same fields, which text lists once.
    [[ $file == */variants.keel ]] || same "$file" golden.keel
done

succeeds convert "$golden/ids.keel" golden.json
succeeds convert golden.json golden.keel
same "$golden/ids.keel" golden.keel

# The form of IN is told by its contents.
cp level.keel binary.json
cp level.json text.keel
for file in binary.json text.keel; do
    succeeds dump $file
    same out clean.JSON
done
succeeds convert binary.json binary.json
same binary.json clean.JSON

{ printf '\xEF\xBB\xBF'; awk '{ printf "%s\r\n", $0 }' level.json; } >windows.json
{ repeat 100 ' '; cat level.json; } >indented.json
for file in windows.json indented.json; do
    succeeds dump $file
    same out clean.JSON
done

# From text to text, comments are kept. OUT keeps its own only if IN has none.
sed 's|{"$id": "lamp"|/* too bright */ &|' level.json >noted.json
succeeds convert noted.json copy.json
has copy.json "// A small level"
grep -A2 -F '/* too bright */' copy.json | grep -qF '"$id": "lamp"' || fail "a comment moved"
succeeds convert copy.json twice.json
same copy.json twice.json
succeeds convert level.keel twice.json
same copy.json twice.json
succeeds convert level.json twice.json
lacks twice.json "too bright"

succeeds convert level.json shipped.keel --no-ids
succeeds dump shipped.keel
lacks out '"guard"'

refuses 2 "must end in .keel or .json" convert level.keel level.txt
refuses 2 "text always has ids" convert level.keel new.json --no-ids
refuses 1 "nowhere/new.json: cannot write" convert level.keel nowhere/new.json

mkdir kept
cp level.keel kept/old.json
head -c 100 level.keel >short.keel
refuses 1 "cut short" convert short.keel kept/old.json
refuses 1 "--max-size" convert level.keel kept/old.json --max-size "$(wc -c <level.keel)"
(
    trap '' XFSZ
    ulimit -f 1
    refuses 1 "cannot write" convert level.keel kept/old.json
)
same kept/old.json level.keel
[[ $(ls -A kept) == old.json ]] || fail "a temporary file was left"
