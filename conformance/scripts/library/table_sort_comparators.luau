-- Comparators of each form, and ones that move the stack, collect, fail or yield in the middle of a sort.

local function shuffled()
    local list = {}
    for index = 1, 24 do
        list[index] = { key = index * 7 % 11, id = index }
    end
    return list
end

local function try(label, comparator)
    local list = shuffled()
    local ok, message = coroutine.wrap(pcall)(table.sort, list, comparator)
    local ids = {}
    for index, item in list do
        ids[index] = item.id
    end
    print(label, ok, message, table.concat(ids, " "))
end

local function descend(depth)
    return if depth == 0 then 0 else descend(depth - 1) + 1
end

try("variadic", function(...)
    return (...).key < select(2, ...).key
end)
try("missing parameters", function(a, b, c, d)
    return c == nil and d == nil and a.key < b.key
end)
try("one parameter", function(_) end)
try("no result when false", function(a, b)
    if a.key < b.key then
        return 1, false, false
    end
end)
local depth = 0
try("growing stack", function(a, b)
    depth = math.min(depth + 9, 190)
    return descend(depth) == depth and a.key < b.key
end)
try("garbage", function(a, b)
    return { a.key } ~= {} and tostring(a.key + 100) < tostring(b.key + 100)
end)
try("nested", function(a, b)
    local pair = { a.key, b.key }
    table.sort(pair, function(x, y)
        return x > y
    end)
    return pair[1] ~= a.key
end)
try("caught inside", function(a, b)
    return not pcall(error, "inner") and a.key < b.key
end)
local calls = 0
try("failing", function(a, b)
    calls += 1
    return if calls == 30 then error("thirtieth") else a.key < b.key
end)
try("yielding", function()
    coroutine.yield()
end)
try("inconsistent", function()
    return true
end)
try("native", rawequal)

-- Neither kind of failure leaves the count of nested calls raised.
for _ = 1, 210 do
    pcall(table.sort, { 1, 2, 3, 4, 5 }, function() return true end)
    pcall(table.sort, { 1, 2 }, function() error() end)
end
try("afterwards", function(a, b)
    return a.key > b.key
end)
