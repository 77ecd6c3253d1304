-- Steers a guard. The game calls the function at the end in each step. Save this file to see a change
-- at once. What a guard remembers is in its own fields, so that a save game has that too.

local function length(vector)
    return math.sqrt(vector.x ^ 2 + vector.y ^ 2)
end

-- A guard could not find its way back round walls, so it stays near the box around its route.
local function is_on_beat(guard, way)
    for _, axis in ipairs {"x", "y"} do
        local low, high = math.huge, -math.huge
        for _, point in ipairs(guard.route) do
            low, high = math.min(low, point[axis]), math.max(high, point[axis])
        end
        local place = guard.position[axis] + way[axis]
        if place < low - 2.2 or place > high + 2.2 then
            return #guard.route == 0
        end
    end
    return true
end

local function patrol(guard)
    if #guard.route == 0 then
        return {x = 0, y = 0}
    end
    local point = guard.route[math.min(guard.next_point, #guard.route)]
    local way = {x = point.x - guard.position.x, y = point.y - guard.position.y}
    if length(way) < 0.2 then
        guard.next_point = guard.next_point % #guard.route + 1
    end
    return way
end

return function(guard, player, room)
    local way = guard:offset_to(player)
    guard.is_alert = length(way) < guard.sight and is_on_beat(guard, way)
        and room:is_clear_between(guard, player)
    guard.heading = guard.is_alert and way or patrol(guard)
end
