-- The handler runs before the stack unwinds, and its first result replaces the error.
local function fail(value) error(value, 0) end
print(xpcall(function(...) return ... end, error, 1, nil, 3))
print(xpcall(fail, string.upper, "shout"))
print(xpcall(fail, function(...) return select("#", ...), "dropped" end, "x"))
print(xpcall(fail, function() end, "x"))
print(xpcall(fail, function(problem) return problem.code end, { code = 7 }))
print(xpcall(nil, function(message) return "handled: " .. message end))
print(pcall(xpcall, fail))
print(pcall(xpcall, fail, "not a function"))

function thrower()
    local x = nil + 1
end
print(xpcall(thrower, function() return debug.info(2, "n") .. ":" .. debug.info(2, "l") end))

print(xpcall(fail, function() error("in the handler") end, "x"))
print(xpcall(fail, function(message) return select(2, pcall(fail, message .. " twice")) end, "failed"))
print(xpcall(fail, function(message) return select(2, xpcall(fail, string.reverse, message)) end, "abc"))

-- Only the nearest protected call is involved.
print(xpcall(function() return pcall(fail, "inner") end, function() print("unused") end))
print(xpcall(function() return coroutine.resume(coroutine.create(fail), "own thread") end, print))
print(xpcall(function()
    xpcall(fail, print, "first")
    fail("second")
end, string.upper))
