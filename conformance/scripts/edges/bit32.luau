--# heavy
-- Every `bit32` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "arshift", "band", "bnot", "bor", "btest", "bxor", "byteswap", "countlz", "countrz", "extract", "lrotate",
    "lshift", "replace", "rrotate", "rshift",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local WORDS = table.pack(0, 1, -1, 0x80000001, 0x12345678, 2 ^ 32 + 5, -2 ^ 31 - 1, 2 ^ 63, math.nan, "text")
local COUNTS = table.pack(nil, 0, 1, 7.9, 31, 32, 33, -1, -31, -32, 2 ^ 31 - 1, math.nan, "text")
local PLANS = { extract = { WORDS, COUNTS, COUNTS }, replace = { table.pack(0, -1), WORDS, COUNTS, COUNTS } }
for _, name in { "band", "bor", "btest", "bxor" } do
    PLANS[name] = { WORDS, WORDS, WORDS }
end
for _, name in NAMES do
    PLANS[name] = PLANS[name] or { WORDS, COUNTS }
end
-- Which of two bad arguments these blame depends on the compiler that built the reference.
local UNORDERED = { lshift = true, rshift = true }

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
    if UNORDERED[name] and not tonumber((...)) and not tonumber((select(2, ...))) then return end
    print(`{name}({list(...)})`, list(pcall(bit32[name], ...)))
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
