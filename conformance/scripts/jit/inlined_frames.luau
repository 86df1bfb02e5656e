-- What is inlined must still look like a call: to yields, to stack traces, to errors and to the limit on nesting.

local function repeated(name, action)
    for round = 1, 6 do
        print(name, round, coroutine.wrap(function()
            return pcall(action, round)
        end)())
    end
end

local probe = setmetatable({}, {
    __index = function(_, key)
        if key == "level" then
            return debug.info(2, "l")
        end
        return coroutine.isyieldable()
    end,
    __add = function(_, round)
        return if round == 5 then coroutine.yield() else round
    end,
    __lt = function()
        return debug.info(1, "a") == 0
    end,
})

repeated("yieldable", function() return probe.yieldable, coroutine.isyieldable() end)
repeated("level", function() return probe.level end)
repeated("yield", function(round) return probe + round end)
repeated("order", function() return probe < probe end)

local endless = {}
endless.__index = function(self, depth)
    return if depth == 0 then 0 else 1 + self[depth - 1]
end
repeated("nesting", function(round) return setmetatable({}, endless)[if round == 6 then 1000 else round * 30] end)

local function risky(round)
    return 10 // (if round == 5 then "no" else round), debug.info(2, "n")
end
repeated("pcall", function(round)
    local ok, value, caller = pcall(risky, round)
    return ok, value, caller
end)
repeated("xpcall", function(round)
    local ok, value = xpcall(risky, function(message) return message .. debug.info(2, "n") end, round)
    return ok, value
end)

-- The callee is looked up while the list of its arguments is already in the stack.
local lazy = setmetatable({}, { __index = function() return function(...) return select("#", ...), ... end end })
repeated("open list", function(round)
    local math = lazy
    return math.max(table.unpack(table.create(round * 3, round)))
end)
