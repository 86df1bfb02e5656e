--# heavy
-- Every `utf8` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "char", "codepoint", "codes", "len", "offset",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local TEXTS = table.pack("", "a", "a\u{e9}\u{1f600}", "\x80a", "a\xc3", 12)
local INDICES = table.pack(nil, 0, 1, 2, 3, 4.9, 7, 8, 9, -1, -4, -8, 2 ^ 31 - 1, 2 ^ 31, math.nan, "2", "text")
local CODES = table.pack(nil, 0, 0x7f, 0x80, 0x7ff, 0x800, 0xd800, 0xffff, 0x10000, 0x10ffff, 0x110000, -1)
local PLANS = {
    char = { CODES, CODES },
    codepoint = { TEXTS, INDICES, INDICES },
    len = { TEXTS, INDICES, INDICES },
    offset = { TEXTS, INDICES, INDICES },
}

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
    print(`{name}({list(...)})`, list(pcall(utf8[name], ...)))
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
