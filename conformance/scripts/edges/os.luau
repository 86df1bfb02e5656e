--# heavy
-- Every `os` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "date", "difftime", "time",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local FIELDS = table.pack(0, -1, 1.9, 61, 100000, "3", "text", true)
local DATES = table.pack()
for _, field in { "year", "month", "day", "hour", "min", "sec", "isdst" } do
    for index = 1, FIELDS.n do
        DATES.n += 1
        DATES[DATES.n] = { year = 2001, month = 2, day = 3 }
        DATES[DATES.n][field] = FIELDS[index]
    end
end
local PLANS = { date = { table.pack("!%Y-%m-%d %H:%M:%S %j %a", "!*t", "!*tx", "!%", "!%E", "!"), ANY }, time = { DATES } }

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
    -- These would read the clock.
    local first, second = ...
    if name == "time" and first == nil then return end
    if name == "date" and (first == nil or second == nil) then return end
    -- Which of two bad arguments this blames depends on the compiler that built the reference.
    if name == "difftime" and not tonumber(first) and not tonumber(second) then return end
    print(`{name}({list(...)})`, list(pcall(os[name], ...)))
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
