-- Values in and out, and the life cycle.
local worker
worker = coroutine.create(function(...)
    print("started", coroutine.status(worker), coroutine.running() == worker, ...)
    print("resumed", coroutine.yield(1, nil))
    print("resumed", select("#", coroutine.yield()))
    coroutine.wrap(function()
        print("from a child", coroutine.status(worker), coroutine.resume(worker))
    end)()
    print("itself", coroutine.resume(worker))
    return "done", nil
end)
print(coroutine.status(worker), type(worker))
print(coroutine.resume(worker, "a", nil))
print(coroutine.status(worker))
print(coroutine.resume(worker, "b", "c"))
print(coroutine.resume(worker))
print(coroutine.status(worker), coroutine.resume(worker))

-- The body may be a host function, even `yield`.
print(coroutine.resume(coroutine.create(math.max), 1, 2))
local echo = coroutine.wrap(coroutine.yield)
print(echo(1, 2))
print(echo(3))
print(pcall(echo))

local function leaves(tree)
    if type(tree) ~= "table" then return coroutine.yield(tree) end
    for _, branch in tree do leaves(branch) end
end
for leaf in coroutine.wrap(function() leaves({ 1, { 2, { { 3 }, 4 } } }) end) do print(leaf) end

local wide = coroutine.wrap(function(...)
    return select("#", coroutine.yield(select("#", ...), table.unpack(table.create(500, 0))))
end)
print(select("#", wide(table.unpack(table.create(400, 0)))), wide(table.unpack(table.create(900, 0))))
