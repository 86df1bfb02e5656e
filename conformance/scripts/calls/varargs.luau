-- `...` keeps its count, nils included, and survives other calls.
local function inspect(first, ...)
    local a, b = ...
    print(first, select("#", ...), a, b, (...), ...)
end
inspect()
inspect(1)
inspect(1, nil)
inspect(1, 2, nil, 4, nil)

local function pick(index, ...) return select(index, ...) end
local function pickOne(index, ...) return (select(index, ...)) end
for _, index in { 1, 3, 4, 100, -1, -3, -4, 0, 1.9, "2", "#" } do
    print(index, pcall(pick, index, "a", "b", "c"))
    print(index, pcall(pickOne, index, "a", "b", "c"))
end

local function reverse(first, ...)
    if select("#", ...) == 0 then return first end
    local rest = table.pack(reverse(...))
    rest[rest.n + 1] = first
    return table.unpack(rest, 1, rest.n + 1)
end
print(reverse(1, nil, 3, 4))

local function captures(fixed, ...)
    local read = function() return fixed end
    fixed = select("#", ...)
    coroutine.yield(...)
    return read(), ...
end
local resume = coroutine.wrap(captures)
print(resume("x", "y", "z"))
print(resume())

local function grow(n, ...)
    if n == 0 then return select("#", ...), (select(-1, ...)), (...) end
    return grow(n - 1, n, ...)
end
print(grow(300))
print(select("#", ...), loadstring("return select('#', ...), ...")(1, nil))
