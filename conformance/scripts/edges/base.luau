--# heavy
-- Every global function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "assert", "error", "getfenv", "getmetatable", "ipairs", "newproxy", "next", "pairs", "pcall", "rawequal",
    "rawget", "rawlen", "rawset", "select", "setfenv", "setmetatable", "tonumber", "tostring", "type", "typeof",
    "unpack", "xpcall",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local LISTS = table.pack({}, { "a", "b" })
local PLANS = {
    rawset = { LISTS, ANY, table.pack(nil, "new") },
    select = { ANY, table.pack("a"), table.pack(nil), table.pack("c") },
    tonumber = { table.pack("10", "-1", "+z", " 7 ", "1.5", "0x10", "ffffffffffffffffff", 10), table.pack(1, 2, 10, 16, 36, 37, "8") },
    unpack = { LISTS, ANY, ANY },
}

local function describe(value)
    local kind = type(value)
    if kind == "string" then
        return `"{value:gsub("[^ -~]", function(char) return `\\{char:byte()}` end):gsub("0x%x+", "ADDRESS")}"`
    elseif kind == "table" and value ~= _G then
        local entries = {}
        for key, item in next, value do
            table.insert(entries, `{describe(key)}={describe(item)}`)
        end
        table.sort(entries)
        return `\{{table.concat(entries, " ")}}`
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
    -- Levels that name a running function would replace this script's own environment.
    if name == "setfenv" and type((select(2, ...))) == "table" and tonumber((...)) then return end
    -- The call gets copies, which are printed afterwards to show what it changed.
    local arguments = table.pack(...)
    for index = 1, arguments.n do
        local value = arguments[index]
        if type(value) == "table" then arguments[index] = table.clone(value) end
    end
    local results = list(pcall(_G[name], table.unpack(arguments, 1, arguments.n)))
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
