local function finish(value: number): number
    return value
end

local function echo(value: number)
    while true do
        value = coroutine.yield(value + 1)
    end
end

local function newThread(): thread
    return coroutine.create(echo)
end

local function newGenerator(): (number) -> number
    return coroutine.wrap(echo)
end

for _, thread in many(200, newThread) do
    result = coroutine.resume(thread, pass)
    result = coroutine.status(thread)
    result = coroutine.isyieldable()
    result = coroutine.running() == thread
    coroutine.create(finish)
    result = coroutine.wrap(finish)(pass)
    local other = coroutine.create(echo) coroutine.resume(other, 1) result = coroutine.close(other)
end

for _, generator in many(200, newGenerator) do
    result = generator(pass)
end

for _ = 1, 4 do
    for n in coroutine.wrap(function() for n = 1, 100 do coroutine.yield(n) end end) do result = n end
end
