--# heavy
-- Every `math` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "abs", "acos", "asin", "atan", "atan2", "ceil", "clamp", "cos", "cosh", "deg", "exp", "floor", "fmod", "frexp",
    "isfinite", "isinf", "isnan", "ldexp", "lerp", "log", "log10", "map", "max", "min", "modf", "noise", "pow",
    "rad", "random", "randomseed", "round", "sign", "sin", "sinh", "sqrt", "tan", "tanh",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local NUMBERS = table.pack(nil, 0, -0, 1, 0.3, -2.5, 2 ^ 53, math.huge, -math.huge, math.nan, "2", "text")
local FEW = table.pack(0, 1, -2.5, math.huge, math.nan)
local EXTREMES = table.pack(5e-324, 1e-308, 0.49999999999999994, 2, 10, -1074, 1024, 2 ^ 31 - 1, -2 ^ 31, 2 ^ 52 - 0.5, 1e308)
local PLANS = { map = { FEW, FEW, FEW, FEW, NUMBERS } }
for _, name in { "clamp", "lerp", "max", "min", "noise" } do
    PLANS[name] = { NUMBERS, NUMBERS, NUMBERS }
end
for _, name in NAMES do
    PLANS[name] = PLANS[name] or { EXTREMES, EXTREMES }
end
-- Which of two bad arguments these blame depends on the compiler that built the reference.
local UNORDERED = { atan2 = true, fmod = true, ldexp = true, pow = true }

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
    math.randomseed(1)
    print(`{name}({list(...)})`, list(pcall(math[name], ...)))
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
