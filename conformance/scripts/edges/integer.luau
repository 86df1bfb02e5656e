--# heavy
-- Every `integer` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "add", "arshift", "band", "bnot", "bor", "bswap", "btest", "bxor", "clamp", "countlz", "countrz", "create",
    "div", "extract", "fromstring", "ge", "gt", "idiv", "le", "lrotate", "lshift", "lt", "max", "min", "mod", "mul",
    "neg", "rem", "replace", "rrotate", "rshift", "sub", "tonumber", "udiv", "uge", "ugt", "ule", "ult", "urem",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local INTEGERS = table.pack(
    0i, 1i, -1i, 7i, -7i, 63i, 64i, -63i, -64i, 0x80000000i, 0x100000000i, 0x20000000000001i, integer.maxsigned, integer.minsigned
)
local FEW = table.pack(nil, 0i, 1i, -1i, 63i, 64i, 0x100000001i, integer.maxsigned, integer.minsigned, 1)
local PLANS = {
    create = { table.pack(2 ^ 63, -2 ^ 63, 2 ^ 63 - 1024, -2 ^ 63 - 2048, 5e-324, 1e308) },
    fromstring = {
        table.pack("0", "-0", "+7", " 11 ", "1 1", "0x1f", "-0x1f", "0x", "zz", "1e3", "1\0", "-", "9223372036854775807", "9223372036854775808",
            "-9223372036854775808", "-9223372036854775809", "ffffffffffffffff", "18446744073709551616"),
        table.pack(nil, 1, 2, 10, 16, 36, 37, 16i),
    },
    replace = { table.pack(0i, -1i), table.pack(5i, -1i, 1), FEW, FEW },
}
for _, name in { "band", "bor", "btest", "bxor", "clamp", "extract", "max", "min" } do
    PLANS[name] = { FEW, FEW, FEW }
end
for _, name in NAMES do
    PLANS[name] = PLANS[name] or { INTEGERS, INTEGERS }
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
    print(`{name}({list(...)})`, list(pcall(integer[name], ...)))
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
