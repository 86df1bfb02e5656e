--# heavy
-- Every `vector` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "abs", "angle", "ceil", "clamp", "create", "cross", "dot", "floor", "lerp", "magnitude", "max", "min",
    "normalize", "sign",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local NUMBERS = table.pack(nil, 0, -0, 1, 0.1, -1.5, 2 ^ 24 + 1, 1e39, 1e-46, math.huge, math.nan, "2", "text")
local VECTORS = table.pack(
    nil, 1, vector.zero, vector.one, vector.create(-0, -0, -0), vector.create(0.1, -2.5, 7), vector.create(3e38, 1e-45, -2 ^ 31),
    vector.create(math.huge, -math.huge, 0), vector.create(1, math.nan, 1)
)
local PLANS = { create = { NUMBERS, NUMBERS, NUMBERS }, lerp = { VECTORS, VECTORS, NUMBERS } }
for _, name in NAMES do
    PLANS[name] = PLANS[name] or { VECTORS, VECTORS, VECTORS }
end

local function describe(value)
    local kind = type(value)
    if kind == "string" then
        return `"{value:gsub("[^ -~]", function(char) return `\\{char:byte()}` end)}"`
    end
    local plain = kind == "nil" or kind == "boolean" or kind == "number"
    return if plain then tostring(value) elseif kind == "integer" or kind == "vector" then `{kind}({value})` else kind
end

local function list(...)
    local parts = {}
    for index = 1, select("#", ...) do
        parts[index] = describe((select(index, ...)))
    end
    return table.concat(parts, ", ")
end

local function call(name, ...)
    print(`{name}({list(...)})`, list(pcall(vector[name], ...)))
end

-- Each prefix is a call too, which covers missing arguments.
local function walk(name, pools, arguments, count)
    call(name, table.unpack(arguments, 1, count))
    local pool = pools[count + 1]
    for index = 1, if pool then pool.n else 0 do
        arguments[count + 1] = pool[index]
        walk(name, pools, arguments, count + 1)
    end
end

for _, name in NAMES do
    walk(name, { ANY, ANY }, {}, 0)
    if PLANS[name] then walk(name, PLANS[name], {}, 0) end
end
