# keel as git's merge driver and diff driver, as docs/teamwork.md sets it up.
source "$(dirname "$0")/common.sh"

unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=$work/global GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=${work%/*}
git config --global user.name test
git config --global user.email test@example.invalid
exits 1 git-setup
has err "run this in a repository"
[[ ! -e .gitattributes ]] || fail "it wrote attributes outside a repository"

git init -q -b main .
printf 'lock.json merge=union\n*.png binary' >.gitattributes
succeeds git-setup
succeeds git-setup
printf '%s\n' '*.json merge=keel-auto' 'lock.json merge=union' '*.png binary' \
    '*.keel merge=keel diff=keel' >wanted
same .gitattributes wanted

# The names need quotes in a shell, and one looks like an option.
mkdir "my levels"
text="my levels/it's \$(touch wrong).json"
binary="-hall.keel"
succeeds convert level.json "$text"
succeeds convert -- "$text" "$binary"
git add -- .gitattributes "$text" "$binary"
git commit -qm "Add the levels"

# branch NAME EXPRESSION: commits that edit of both files on a new branch.
branch() {
    git checkout -qb "$1" main
    sed "$2" "$text" >edited
    mv edited "$text"
    succeeds convert -- "$text" "$binary"
    git commit -qam "$1"
}
add_item() {
    echo "s/^        \"guard\"\$/\"guard\", \"$1\"/; s/\"objects\": \\[/&{\"\$id\": \"$1\", \"\$class\": \"Item\", \"name\": \"\"},/"
}
branch cup "$(add_item cup); s/Brass key/Iron key/"
branch jug "$(add_item jug)"
branch gold "s/Brass key/Gold key/; s/North door/South door/"

git diff main gold -- "$binary" >changes
has_line changes "keel diff a/-hall.keel b/-hall.keel"
has_line changes 'key.name: "Brass key" -> "Gold key"'
git log -p -1 gold -- "$binary" >changes
has changes '+      "name": "Gold key"'

# Both append to one list, which git's own merge cannot do.
git checkout -q cup
git merge -q --no-edit jug >log 2>&1 || fail "$(cat log)"
succeeds verify -- "$text" "$binary"
succeeds diff --exit-code -- "$text" "$binary"
git diff main -- "$binary" >changes
has_line changes 'hall.children\[4\]: added cup'
has_line changes 'hall.children\[5\]: added jug'

! git merge -q --no-edit gold >log 2>&1 || fail "a clash has merged"
has log "$text: key.name: ours has \"Iron key\", theirs has \"Gold key\""
has "$text" "<<<<<<< ours"
has "$text" "South door"
succeeds diff -- "$binary" "$binary.theirs"
echo 'key.name: "Iron key" -> "Gold key"' >wanted
same out wanted
git diff >changes
git merge --abort
[[ ! -e wrong ]] || fail "a file's name was run as a command"

# A rebase uses the driver too.
git checkout -q gold
git rebase -q jug >log 2>&1 || fail "$(cat log)"
git diff jug -- "$binary" >changes
lacks changes "children"

# A damaged file is a conflict that leaves ours, and does not stop a diff.
git checkout -qb damaged main
head -c 200 "./$binary" >edited
mv edited "./$binary"
git commit -qam "Cut the level short"
git diff main >changes
has changes "b/-hall.keel"
git log -p >changes
has changes "+keel: "
has changes "Add the levels"
git checkout -q jug
cp "./$binary" before
! git merge -q --no-edit damaged >log 2>&1 || fail "a damaged file has merged"
has log "-hall.keel (theirs)"
same "./$binary" before
git merge --abort

# The JSON of other programs is git's to merge, line by line.
git checkout -qb foreign main
printf '%s\n' '{"root": ".",' '"a":1.50,' '"b":2,' '"c":[3],' '"objects": []}' >other.json
git add other.json
git commit -qm "Add another program's file"
for edit in first/s/1.50/1.60/ last/s/3/4/ next/s/2/5/; do
    git checkout -qb "${edit%%/*}" foreign
    sed -i.old "${edit#*/}" other.json
    git commit -qam "$edit"
done
git checkout -q first
git merge -q --no-edit last >log 2>&1 || fail "$(cat log)"
printf '%s\n' '{"root": ".",' '"a":1.60,' '"b":2,' '"c":[4],' '"objects": []}' >wanted
same other.json wanted
! git merge -q --no-edit next >log 2>&1 || fail "neighbouring lines have merged"
has_line other.json '"b":5,'
has_line other.json "<<<<<<< ours"
git merge --abort

# Started by a path, it needs no place on the PATH.
mkdir "100% bin"
cp "$1" "100% bin/other's keel"
"100% bin/other's keel" git-setup --global "my levels/*.level" >out
has .gitattributes '"my levels/*.level" merge=keel diff=keel'
git config --remove-section merge.keel
git config --remove-section merge.keel-auto
git checkout -qb again cup~1
git merge -q --no-edit jug >log 2>&1 || fail "$(cat log)"
