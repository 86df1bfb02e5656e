-- The text of tracebacks.
local calls = {}
function calls.inner(...)
    return debug.traceback(...)
end
function calls.outer(...)
    return calls.inner(...)
end
print(calls.outer())
print(calls.outer("message"))
print(calls.outer("skip one", 2))
print(calls.outer("level zero", 0))
print(calls.outer("past the top", 50))
print(pcall(calls.outer, "through pcall"))
print(setmetatable({}, { __index = function() return calls.inner("in a metamethod") end }).key)

function calls.fail()
    error("failure")
end
print(xpcall(calls.fail, debug.traceback))

local thread = coroutine.create(function()
    coroutine.yield()
    calls.fail()
end)
print(debug.traceback(thread, "not started"))
coroutine.resume(thread)
print(debug.traceback(thread))
coroutine.resume(thread)
print(debug.traceback(thread, "dead by an error"))

function calls.deep(depth)
    if depth == 0 then return debug.traceback("deep") end
    return calls.deep(depth - 1)
end
for _, depth in { 17, 18, 19, 20, 100 } do
    print(calls.deep(depth))
end
