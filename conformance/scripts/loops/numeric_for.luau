-- Bounds and step are read once, and the counter is a floating-point sum.
local function walk(start, stop, step)
    local seen = {}
    for value = start, stop, step do
        table.insert(seen, value)
        if #seen == 6 then break end
    end
    return table.concat(seen, " ")
end
local nan, inf = 0 / 0, math.huge
for _, case in {
    { 1, 3, 1 }, { 3, 1, 1 }, { 3, 1, -1 }, { 1, 3, -1 }, { 2, 2, 1 }, { 1, 2.5, 1 }, { 0.5, 3, 1 },
    { 0, 0.3, 0.1 }, { -0, 0, 1 }, { 1, 3, 0 }, { 3, 1, 0 }, { 1, 1, 0 }, { 1, inf, 1 }, { 1, inf, inf },
    { nan, 3, 1 }, { 1, nan, 1 }, { 1, nan, -1 }, { 1, 3, nan }, { 3, 1, nan }, { -inf, 0, 1 },
    { 2 ^ 31 - 2, 2 ^ 31 + 1, 1 }, { -2 ^ 31 + 1, -2 ^ 31 - 1, -1 }, { 2 ^ 53 - 1, 2 ^ 53 + 2, 1 },
    { "1", "3", "1" }, { "x", 1, 1 }, { 1, {}, 1 }, { 1, 2, true }, { 1i, 2i, 1i }, {},
} do
    print(pcall(walk, case[1], case[2], case[3]))
end

local stop, step = 3, 1
for index = 1, stop, step do
    stop, step = 100, 50
    index *= 10
    print(index)
end
for index = 1, 2 do
    index = "no longer a number"
    print(index)
end
for index = 3, 1 do print("never") end
for index = 1, 0.5, -0.25 do print(index) end
