-- Functions that give many results, with each amount of room that a new coroutine's stack can have left.

local text = string.rep("aé", 40)
local pattern = string.rep("(.)", 30)
local numbers, words = {}, string.split(text, "")
for index = 1, 100 do
    numbers[index] = index
end
local holey = table.clone(words)
holey[20] = nil

local function summary(...)
    return `{select("#", ...)}:{string.format("%q", tostring((...)))}:{#tostring((select(-1, ...)))}`
end

local makers = {
    function() return string.find(text, pattern, 4) end,
    function() return string.match(text, pattern, 4, "extra", "arguments") end,
    function() return string.gmatch(text, pattern)() end,
    function() return string.unpack(string.rep("c1 B", 30), text) end,
    function() return utf8.codepoint(text, 1, -1) end,
    function() return table.unpack(numbers, 10, 90) end,
    function() return table.unpack(numbers, 0, 101) end,
    function() return table.unpack(holey, 1, 40) end,
    function() return select(3, table.unpack(words)) end,
}

for _, make in makers do
    local function descend(depth)
        return (if depth == 0 then summary(make()) else descend(depth - 1))
    end
    local first = descend(0)
    for depth = 0, 25 do
        assert(coroutine.wrap(descend)(depth) == first)
    end
    print(first)
end

-- An iterator that fails names itself and the loop, as any call does.
print(pcall(function()
    for _ in utf8.codes("ab\255") do
    end
end))
print(pcall(function()
    for _ in string.gmatch("ab", "(a") do
    end
end))
print(pcall(function()
    for _ in string.rep, {} do
    end
end))
for text, missing in tostring, setmetatable({}, { __tostring = function() return "framed" end }) do
    print(text, missing)
    break
end

-- A packed list has the length that a constructor's would, holes and all.
for _, count in { 0, 1, 5, 16, 17, 40 } do
    local lengths = {}
    for _, source in { numbers, words, holey, { 1, nil, 3 }, { 1, 2, "three" }, {} } do
        local packed = table.pack(table.unpack(source, 1, count))
        table.insert(lengths, `{packed.n}/{#packed}/{table.maxn(packed)}`)
    end
    print(table.concat(lengths, " "), #table.create(count, false), #table.create(count, 0), #table.create(count, nil))
end
