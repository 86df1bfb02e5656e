-- Calls each library function that the JIT may do inline, on edge values, and compares that with the function itself.
-- The host's `recompiled` says whether the JIT has given up on some code since it was last asked.

local EDGES = {
    n = { 2, 0, -0, -1, 0.5, -2.5, 31, 32, 256, 2 ^ 31 - 1, -2 ^ 31, 2 ^ 32 - 1, 2 ^ 63, 1 / 0, 0 / 0 },
    i = { 2i, 0i, -1i, -7i, 63i, 64i, 4294967296i, integer.maxsigned, integer.minsigned },
    v = { vector.create(1, -2, 3.5), vector.zero, -vector.zero, vector.create(1e38, 1e-42, 0 / 0) },
    s = { "text", "", "\0\255", string.rep("long", 70) },
    b = { buffer.fromstring(string.rep("\1\128\255", 12)) },
}
local SIGNATURES = { "n", "nn", "nnn", "i", "ii", "v", "vv", "s", "sn", "snn", "b", "bn", "bnn", "bni" }
-- The JIT knows less or more about a number according to where it comes from.
local SOURCES = { "%s", "bit32.bor(%s, 0)", "(bit32.bor(%s, 0) - 2147483648)", "(bit32.bor(%s, 0) * 65537)" }
local NAMES = { "a", "b", "c" }

local function show(...)
    local parts = {}
    for index = 1, select("#", ...) do
        local value = select(index, ...)
        parts[index] = if type(value) == "vector" then show(value.x, value.y, value.z) else tostring(value)
    end
    return table.concat(parts, " ") .. " " .. buffer.tostring(EDGES.b[1])
end

local function eachTuple(signature, visit, ...)
    local position = select("#", ...) + 1
    if position > #signature then
        return visit(...)
    end
    local edges = EDGES[signature:sub(-position, -position)]
    -- With three arguments, every third value of the first is enough.
    for index = 1, #edges, if position == 3 and #edges > 4 then 3 else 1 do
        eachTuple(signature, visit, edges[index], ...)
    end
end

local comparisons = 0

local function compare(path, original, signature, source)
    local arguments, tame = {}, {}
    for index = 1, #signature do
        local kind = signature:sub(index, index)
        arguments[index], tame[index] = string.format(if kind == "n" then source else "%s", NAMES[index]), EDGES[kind][1]
    end
    local list = table.concat(arguments, ", ")
    local convert = loadstring(`local a, b, c = ... return {list}`)
    if not pcall(original, convert(table.unpack(tame))) then
        return false
    end
    local inline
    eachTuple(signature, function(...)
        if not inline or recompiled() then
            inline = loadstring(`return function(a, b, c) return {path}({list}) end`)()
            for _ = 1, 3 do
                inline(table.unpack(tame))
            end
            recompiled()
        end
        local before = buffer.tostring(EDGES.b[1])
        local expected = table.pack(pcall(original, convert(...)))
        if expected[1] then
            local wanted = show(table.unpack(expected, 2, expected.n))
            buffer.writestring(EDGES.b[1], 0, before)
            local found = show(inline(...))
            assert(found == wanted, `{path}({list}) of {show(...)} gives {found}, not {wanted}`)
            comparisons += 1
        end
    end)
    return true
end

for library, pattern in { math = "^[^r]", bit32 = "", integer = "", vector = "", string = "^[bcls][yheu][tanb]", buffer = "%d$" } do
    for name, original in _G[library] do
        local isChosen = name:find(pattern) or name == "round" or name == "rad" or name:find("integer$")
        local tried = 0
        for _, signature in if isChosen and type(original) == "function" then SIGNATURES else {} do
            -- Any longer signature would only add an argument that is ignored.
            if tried < 2 and compare(`{library}.{name}`, original, signature, SOURCES[1]) then
                tried += 1
                for index = 2, if signature:find("n") then #SOURCES else 1 do
                    compare(`{library}.{name}`, original, signature, SOURCES[index])
                end
            end
        end
    end
end

return comparisons
