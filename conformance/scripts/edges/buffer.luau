--# heavy
-- Every `buffer` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "copy", "create", "fill", "fromstring", "len", "readbits", "readf32", "readf64", "readi16", "readi32", "readi8",
    "readinteger", "readstring", "readu16", "readu32", "readu8", "tostring", "writebits", "writef32", "writef64",
    "writei16", "writei32", "writei8", "writeinteger", "writestring", "writeu16", "writeu32", "writeu8",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local BUFFERS = table.pack(buffer.create(0), buffer.fromstring("\1\2\3\4\255\254\253\252\128"))
local OFFSETS = table.pack(nil, 0, 1, 2.9, 5, 6, 8, 9, 10, -1, -0.5, 2 ^ 31 - 1, 2 ^ 32, math.nan, "text")
local FEW = table.pack(nil, 0, 2, 9, 10, -1, 2 ^ 31 - 1)
local BIT_OFFSETS = table.pack(0, 3, 7.9, 40, 41, 72, 73, -1, 2 ^ 32, 2 ^ 53, math.nan)
local BIT_COUNTS = table.pack(nil, 0, 1, 9, 32, 33, -1, math.nan)
local PLANS = {
    copy = { BUFFERS, FEW, table.pack(nil, buffer.create(0), buffer.fromstring("abcdefghi"), "text"), FEW, FEW },
    fill = { BUFFERS, OFFSETS, table.pack(nil, 65, 321.9, -1, "text"), OFFSETS },
    readbits = { BUFFERS, BIT_OFFSETS, BIT_COUNTS },
    readstring = { BUFFERS, OFFSETS, OFFSETS },
    writebits = { BUFFERS, BIT_OFFSETS, BIT_COUNTS, table.pack(nil, 0, -1, 0x12345678, 2 ^ 32 + 1, 2i) },
    writestring = { BUFFERS, OFFSETS, table.pack(nil, "", "ab", 12, true), FEW },
}
for _, name in NAMES do
    PLANS[name] = PLANS[name] or { BUFFERS, OFFSETS, if name:find("^write") then ANY else nil }
end

local function describe(value)
    local kind = type(value)
    if kind == "string" then
        return `"{value:gsub("[^ -~]", function(char) return `\\{char:byte()}` end)}"`
    elseif kind == "buffer" then
        return "buffer " .. describe(buffer.tostring(value))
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
    -- The call gets copies, which are printed afterwards to show what it changed.
    local arguments = table.pack(...)
    for index = 1, arguments.n do
        local value = arguments[index]
        if type(value) == "buffer" then arguments[index] = buffer.fromstring(buffer.tostring(value)) end
    end
    local results = list(pcall(buffer[name], table.unpack(arguments, 1, arguments.n)))
    print(`{name}({list(...)})`, results, list(table.unpack(arguments, 1, arguments.n)))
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
