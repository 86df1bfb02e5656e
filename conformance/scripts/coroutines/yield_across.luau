-- A yield may cross `pcall`, `xpcall`, `__call` and loop iterators.
local function drive(label, body)
    local thread, step = coroutine.create(body), 0
    repeat
        step += 1
        print(label, coroutine.resume(thread, step))
    until coroutine.status(thread) == "dead"
end

drive("pcall", function()
    return pcall(function() return coroutine.yield("in") + coroutine.yield("again"), "extra" end)
end)
drive("pcall of yield", function() return pcall(pcall, coroutine.yield, "direct") end)
drive("error after a yield", function()
    local ok, message = pcall(function()
        print(pcall(function() error("inner " .. coroutine.yield("a")) end))
        error("outer " .. coroutine.yield("b"))
    end)
    return ok, message, coroutine.yield("c")
end)
drive("xpcall", function()
    return xpcall(function() error(coroutine.yield("in"), 0) end, function(value) return "handled " .. value end)
end)
drive("failing handler", function()
    return xpcall(function() error(coroutine.yield("in")) end, error)
end)
drive("__call", function()
    return setmetatable({}, { __call = function(_, value) return coroutine.yield(value) end })("called")
end)
drive("iterator", function()
    local sum = 0
    for index, received in function(_, previous)
        if previous < 2 then return previous + 1, coroutine.yield("next") end
    end, nil, 0 do
        sum += index * received
    end
    return sum
end)
drive("yield as the iterator", function()
    for value in coroutine.yield, "state", "control" do
        if value == 3 then return "stopped" end
    end
end)
drive("mid-expression", function()
    return table.concat({ "a", coroutine.yield() .. "-" .. coroutine.yield(), `{coroutine.yield()}` }, " ")
end)
