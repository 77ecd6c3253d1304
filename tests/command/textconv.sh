# git diff through keel dump alone, as git show and git log use it.
source "$(dirname "$0")/common.sh"

unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q .
git config user.name test
git config user.email test@example.invalid
echo '*.keel binary diff=keel' >.gitattributes
git config diff.keel.textconv "keel dump"
git add level.keel .gitattributes
git commit -qm "Add a level"

sed 's/Brass key/Iron key/' level.json >edited.json
succeeds convert edited.json level.keel
git diff | grep '^[-+] ' >changes
printf '%s\n' '-      "name": "Brass key"' '+      "name": "Iron key"' >wanted
same changes wanted

git commit -qam "Change the key"

# A file without ids has as small a diff.
succeeds convert level.json plain.keel --no-ids
git add plain.keel
succeeds convert edited.json plain.keel --no-ids
git diff | grep '^[-+] ' >changes
same changes wanted

git rm -q level.keel
git commit -qm "Remove the level"
git log -p >history
has history '+      "name": "Great hall",'
has history '-      "name": "Iron key"'
