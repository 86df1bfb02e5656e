--# heavy
-- Calls nest about 20,000 deep; overflow is an ordinary error, and recoverable.
local calls = {}
function calls.descend(depth)
    return if depth == 0 then 0 else 1 + calls.descend(depth - 1)
end
function calls.tail(depth)
    if depth == 0 then return "bottom" end
    return calls.tail(depth - 1)
end
function calls.variadic(...)
    return 1 + calls.variadic(...)
end

for _ = 1, 2 do
    print(pcall(calls.descend, 19900))
    print(pcall(calls.descend, 20100))
    collectgarbage("collect")
end
print(pcall(calls.tail, 20100))
print(pcall(calls.variadic, 1, 2, 3))
print(coroutine.resume(coroutine.create(calls.descend), 20100))

-- A handler still has room to run, but not to overflow again.
print(xpcall(calls.descend, function(message) return `{message} ({calls.descend(50)})` end, -1))
print(xpcall(calls.descend, function() return calls.descend(-1) end, -1))

-- Each coroutine has its own depth.
function calls.thenSwitch(depth)
    if depth == 0 then return coroutine.wrap(calls.descend)(15000) end
    return 1 + calls.thenSwitch(depth - 1)
end
print(calls.thenSwitch(15000))

function calls.protected(depth)
    if depth == 0 then return 0 end
    return 1 + select(2, assert(pcall(calls.protected, depth - 1)))
end
print(pcall(calls.protected, 5000))
