-- Any value but nil and NaN is a key, and equal values are the same key.
local keys = {
    0, 1, -1, 0.5, 2 ^ 31, 2 ^ 32, 2 ^ 32 + 1, 2 ^ 53, math.huge, -math.huge, 5e-324, 0i, 1i, -1i, true, false,
    "", "1", "a\0b", "a\0c", vector.zero, vector.one, {}, {}, print, function() end,
    coroutine.create(print), buffer.create(0), buffer.create(0), newproxy(),
}
local positions = {}
for position, key in keys do
    positions[key] = position
end
collectgarbage("collect")
local found = {}
for _, key in keys do
    table.insert(found, positions[key])
end
print(table.concat(found, " "))
print(positions[-0], positions[3 / 3], positions[vector.create(-0, 0, -0)], positions[vector.create(1, 1, 1)])
print(positions[nil], positions[0 / 0], positions[vector.create(0 / 0, 0, 0)], positions[2], positions[1 + 2 ^ -52])

local list = { 10, 20, 30 }
print(list[0], list[-1], list[1.5], list[4], list[2 ^ 32 + 1], list[-2 ^ 32 + 1], list["1"], list[1i])

local function store(key, value) positions[key] = value end
print(pcall(store, nil, 1))
print(pcall(store, nil, nil))
print(pcall(store, 0 / 0, 1))
print(pcall(store, vector.create(0, 0 / 0, 0), 1))
print(pcall(rawset, positions, nil, 1))
