--# heavy
-- Every `table` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "clear", "clone", "concat", "create", "find", "foreach", "foreachi", "freeze", "getn", "insert", "isfrozen",
    "maxn", "move", "pack", "remove", "sort", "unpack",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local LISTS = table.pack({}, { 3, 1, 2 }, { "b", 1.5, "a" }, { true, false }, { [0] = "zero", [-1] = "minus", "one" })
local INDICES = table.pack(nil, 0, 1, 2.9, 3, 4, 5, -1, 2 ^ 31, math.nan, "2", "text")
local FEW = table.pack(0, 1, 3, 5, -1, math.nan)
local PLANS = {
    concat = { LISTS, table.pack(nil, "-", 0, true), INDICES, INDICES },
    create = { INDICES, ANY },
    find = { LISTS, table.pack(nil, 1, "a", false, math.nan), INDICES },
    insert = { LISTS, INDICES, table.pack(nil, 9, "new"), table.pack(nil) },
    move = { LISTS, FEW, FEW, table.pack(1, 2, 0, 2 ^ 31 - 2, math.nan, "text"), table.pack(nil, { "x", "y" }, 1) },
    remove = { LISTS, INDICES },
    unpack = { LISTS, INDICES, INDICES },
}
for _, name in { "clear", "clone", "foreachi", "freeze", "getn", "maxn", "sort" } do
    PLANS[name] = { LISTS, table.pack(nil, rawequal) }
end

local function describe(value)
    local kind = type(value)
    if kind == "string" then
        return `"{value:gsub("[^ -~]", function(char) return `\\{char:byte()}` end)}"`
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
    -- The call gets copies, which are printed afterwards to show what it changed.
    local arguments = table.pack(...)
    for index = 1, arguments.n do
        local value = arguments[index]
        if type(value) == "table" then arguments[index] = table.clone(value) end
    end
    local results = list(pcall(table[name], table.unpack(arguments, 1, arguments.n)))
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
