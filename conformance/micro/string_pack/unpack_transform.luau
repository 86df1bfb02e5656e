-- Walks a snapshot of entities, each a position and a rotation as aligned floats, with a timestamp.

local TRANSFORM = "<!8 I2 fff ffff d"

local parts = {}
for entity = 1, 100 do
    parts[entity] = string.pack(TRANSFORM, entity, entity * 0.5, 12.25, -entity, 0, 0.5, 0, 0.75, entity / 64)
end
local snapshot = table.concat(parts)

local total = 0
for _ = 1, 3000 do
    local position = 1
    while position <= #snapshot do
        local entity, x, y, z, i, j, k, w, time, after = string.unpack(TRANSFORM, snapshot, position)
        total += entity + x + y + z + i + j + k + w + time
        position = after
    end
end

assert(total == 11_861_718.75)
