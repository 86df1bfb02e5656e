-- Weak entries go when their objects do. Objects are made on a coroutine so that no stale register holds one.
local function isolated(action) coroutine.wrap(action)() end
local function count(subject)
    local entries = 0
    for _ in subject do entries += 1 end
    return entries
end

local kept = {}
for _, mode in { "k", "v", "kv", "" } do
    local weak = setmetatable({}, { __mode = mode })
    isolated(function()
        weak[{}] = "dead key"
        weak.deadValue = {}
        weak[1] = {}
        weak[2] = kept
        weak[kept] = kept
        weak[string.rep("long key ", 20)] = string.rep("long value ", 20)
        weak[vector.one], weak[5i] = 5i, vector.one
    end)
    collectgarbage("collect")
    print(mode, count(weak), weak.deadValue ~= nil, weak[1] ~= nil, weak[2] == kept, #weak[string.rep("long key ", 20)])
end

local values = setmetatable({}, { __mode = "v" })
isolated(function()
    local cycle = {}
    cycle.self = cycle
    values.cycle = cycle
    values.closure = function() return cycle end
    local thread = coroutine.create(function(held) coroutine.yield() end)
    coroutine.resume(thread, cycle)
    values.thread = thread
    values.buffer = buffer.create(8)
    values.proxy = newproxy(true)
    values.host = print
end)
collectgarbage("collect")
print(count(values), values.host == print)

-- Weak keys are not ephemerons: a value that refers to its key keeps it.
local keys = setmetatable({}, { __mode = "k" })
isolated(function()
    local key = {}
    keys[key] = { key }
end)
collectgarbage("collect")
print(count(keys))

-- `__mode` counts from when it is set, and until it is removed.
local meta = {}
local changing = setmetatable({}, meta)
isolated(function() changing.entry = {} end)
collectgarbage("collect")
print(count(changing))
meta.__mode = "v"
collectgarbage("collect")
print(count(changing))
meta.__mode = nil
isolated(function() changing.entry = {} end)
collectgarbage("collect")
print(count(changing))
