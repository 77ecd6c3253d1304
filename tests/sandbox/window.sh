#!/usr/bin/env bash
# Uses the sandbox with real clicks and keys, on a display of 1280 by 720 pixels.
#
#   window.sh PROGRAM DATA_FOLDER
set -euo pipefail

work=$(mktemp -d)
cp -r "$2" "$work/data"
room=$work/data/room.json
# In place of steering, this script prints what happens in the game.
cat >"$work/data/guard.lua" <<'LUA'
local said = {}
return function(guard, player, room)
    local text = room.message .. (player.position.y < -5 and ", at the wall" or "")
    if not said[text] then
        said[text] = true
        print(text)
    end
end
LUA

"$1" "$work/data" "$work/save.json" >>"$work/log" 2>&1 &
program=$!
trap 'cat "$work/log"; kill "$program" 2>/dev/null || true; rm -r "$work"' EXIT

# Waits for a command to succeed. Nothing here depends on how fast the frames are.
await() {
    for ((tries = 0; tries < 600; ++tries)); do
        if "$@" >/dev/null 2>&1; then
            return
        fi
        kill -0 "$program"
        sleep 0.05
    done
    echo "gave up waiting for: $*"
    exit 1
}
has_title() { xdotool search --onlyvisible --name "^$1\$"; }
has_said() { grep -qF "$1" "$work/log"; }
# `key ctrl+s` lets go of Ctrl first, which a frame may see together with the press of S.
with_ctrl() { xdotool keydown ctrl key "$1" keyup ctrl; }

await has_title 'keel sandbox'
xdotool windowfocus --sync "$(has_title 'keel sandbox')"

echo "A drag moves the green gem by two tiles, and a save keeps the comments"
xdotool mousemove 330 360 sleep 0.3 mousedown 1 sleep 0.3 mousemove 330 390
await has_title 'keel sandbox \*'
xdotool mousemove 330 420 sleep 0.3 mouseup 1 sleep 0.3
with_ctrl s
await has_said 'Saved room.json'
grep -F '"position.y": 2.0' "$room"
grep -F '// A wire joins' "$room"

echo "One undo takes the whole drag back"
with_ctrl z
await has_title 'keel sandbox \*'
with_ctrl s
await has_title 'keel sandbox'
cmp "$room" "$2/room.json"
if has_said Reloaded; then
    echo "a save caused a reload"
    exit 1
fi

echo "The player walks to the lever, and pulls it"
xdotool mousemove 40 20 sleep 0.3 click 1
await has_said Playing
xdotool keydown w
await has_said 'at the wall'
xdotool keyup w key e
await has_said 'Take six gems'

echo "The game is saved, stopped and loaded, and leaves the room as it was"
xdotool key F6
await has_said 'Saved the game'
grep -F '"lever: is_on": true' "$work/save.json"
xdotool key F5
await has_said Stopped
echo >"$work/log"
xdotool key F9
await has_said 'Take six gems'
xdotool key F5
await has_said Stopped
has_title 'keel sandbox'

echo "The green gem becomes a prefab of its own"
xdotool mousemove 330 360 sleep 0.3 click 1 sleep 0.3
with_ctrl p
await has_said 'Made prefabs/Gem 1.json'
with_ctrl s
await has_said 'Saved room.json'
grep -F '"$prefab": "prefabs/Gem 1.json"' "$room"

echo "A broken file is reported, and then the mended one is loaded"
echo '{"root": ' >"$room"
await has_said 'it is not JSON'
cp "$2/room.json" "$room"
await has_said 'Reloaded room.json'

with_ctrl q
wait "$program"
