--# heavy
-- Every `coroutine` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "close", "create", "isyieldable", "resume", "running", "status", "wrap", "yield",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local function thread(resumes, body)
    return function()
        local made = coroutine.create(body)
        for _ = 1, resumes do coroutine.resume(made) end
        return made
    end
end
-- A call changes its thread, so these names stand for a new one each time.
local MAKERS = {
    fresh = thread(0, type),
    suspended = thread(1, coroutine.yield),
    finished = thread(1, os.clock),
    failed = thread(1, function() error("failure") end),
    running = coroutine.running,
}
local THREADS = table.pack("fresh", "suspended", "finished", "failed", "running")
local PLANS = { close = { THREADS }, resume = { THREADS, ANY, table.pack(nil, 1) }, status = { THREADS } }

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
    local caller = coroutine.create(function(...)
        local make = MAKERS[...]
        if make then return pcall(coroutine[name], make(), select(2, ...)) end
        return pcall(coroutine[name], ...)
    end)
    print(`{name}({list(...)})`, list(coroutine.resume(caller, ...)))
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
