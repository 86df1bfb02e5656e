--# heavy
-- Every `debug` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "info", "traceback",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local suspended = coroutine.create(function()
    coroutine.yield()
end)
coroutine.resume(suspended)
local THREADS = table.pack(suspended, coroutine.create(type))
local OPTIONS = table.pack(nil, "", "s", "l", "n", "a", "f", "slnaf", "nn", "?", 1)
local PLANS = { info = { THREADS, ANY, OPTIONS }, traceback = { THREADS, ANY, ANY } }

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
    -- On a thread of its own, so that levels do not reach the walker.
    print(`{name}({list(...)})`, list(coroutine.resume(coroutine.create(function(...) return pcall(debug[name], ...) end), ...)))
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
