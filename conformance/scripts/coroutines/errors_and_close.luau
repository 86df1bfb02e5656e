-- An error kills a coroutine; `close` ends one and reports how it died.
local failed = coroutine.create(function() error("boom") end)
print(coroutine.resume(failed))
print(coroutine.status(failed), coroutine.resume(failed))
print(coroutine.close(failed))
print(coroutine.close(failed))

local object = {}
print(select(2, coroutine.resume(coroutine.create(error), object)) == object)
print(select(2, pcall(coroutine.wrap(error), object)) == object)

local wrapped = coroutine.wrap(function() error("wrapped") end)
print(pcall(function() wrapped() end))
print(pcall(function() wrapped() end))

local fresh = coroutine.create(print)
print(coroutine.close(fresh), coroutine.status(fresh), coroutine.resume(fresh))

local suspended = coroutine.create(function()
    print(pcall(coroutine.yield))
end)
coroutine.resume(suspended)
print(coroutine.close(suspended), coroutine.status(suspended), coroutine.resume(suspended))

print(pcall(coroutine.close, coroutine.running()))
local parent = coroutine.running()
coroutine.wrap(function() print(pcall(coroutine.close, parent)) end)()
