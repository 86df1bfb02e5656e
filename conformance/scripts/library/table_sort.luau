-- Sorting, with ties left in Luau's order.
local function sorted(list, less)
    table.sort(list, less)
    return table.concat(list, " ")
end
print(sorted({}), sorted({ 1 }), sorted({ 3, -1, 2.5, math.huge, 0 }), sorted({ "b", "B", "", "ab", "a", "10", "9" }))
print(sorted({ 1, 2, 3, 4 }, function(a, b) return a > b and "truthy" or nil end))
print(sorted({ 0, -0, 1, -0, 0, -1, 0, -0, -0, 0 }))

for _, size in { 2, 3, 4, 5, 8, 13, 30, 100 } do
    for _, classes in { 1, 3, 7 } do
        local ids = {}
        for id = 1, size do ids[id] = id end
        print(sorted(ids, function(a, b) return a * 5 % classes < b * 5 % classes end))
    end
end

local Ranked = { __lt = function(a, b) return a.rank < b.rank end }
local objects = {}
for id = 1, 9 do objects[id] = setmetatable({ id = id, rank = id % 3 }, Ranked) end
table.sort(objects)
for index, object in objects do objects[index] = object.id end
print(table.concat(objects, " "))

print(pcall(table.sort, { 1, "2" }))
print(pcall(table.sort, { {}, {} }))
print(pcall(table.sort, { 1, nil, 3 }))
print(pcall(table.sort, { 1, 2, 3, 4, 5 }, function() return true end))
local growing = { 3, 2, 1, 0 }
print(pcall(table.sort, growing, function(a, b)
    for _ = 1, 20 do table.insert(growing, 0) end
    return a < b
end))
