-- An unboxed array must not mistake any number for a hole, nor a hole for a number.
local scratch = buffer.create(8)
local nans = {}
for index, high in { 0x7ff80000, 0xfff80000, 0x7ffc0000, 0xffffffff, 0x7fffffff, 0x7ff40000, 0xfff90000, 0x7ff7ffff } do
    for half, low in { 0, 1, 0xffffffff } do
        buffer.writeu32(scratch, 0, low)
        buffer.writeu32(scratch, 4, high)
        nans[(index - 1) * 3 + half] = buffer.readf64(scratch, 0)
    end
end
local seen = 0
for _, value in ipairs(nans) do
    if type(value) == "number" and value ~= value then seen += 1 end
end
print(#nans, seen, table.find(nans, nans[1]))

local backed = setmetatable({ 1, 2, 3, 4 }, {
    __index = function(_, index) return -index end,
    __newindex = function(_, index) print("__newindex", index) end,
})
local function sum()
    return backed[1] + backed[2] + backed[3] + backed[4]
end
for _ = 1, 300 do sum() end
backed[2] = nil
print(sum())
backed[2] = 20
backed[5] = 50
print(rawget(backed, 2), rawget(backed, 5))

-- The representation changes under a running loop or sort.
local changing = { 1, 2, 3, 4, 5 }
for index, value in changing do
    if index == 2 then changing[4], changing[5] = "four", nil end
    print(index, value)
end
local sorted = { 5, 3, 1, 4, 2 }
table.sort(sorted, function(a, b)
    if sorted[1] == 1 then sorted[1] = "1" end
    return tonumber(a) < tonumber(b)
end)
print(table.concat(sorted, " "), type(sorted[1]))
