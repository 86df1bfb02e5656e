-- Closures of one hot function run in different environments.
local function make(id)
    return function() return math.abs(offset) + id end
end
offset = -1
local plain, sandboxed = make(0), make(0)
for _ = 1, 300 do plain() sandboxed() end
setfenv(sandboxed, { offset = -5, math = { abs = function(x) return x * 100 end } })
local sums = { 0, 0 }
for _ = 1, 200 do
    sums[1] += plain()
    sums[2] += sandboxed()
end
print(sums[1], sums[2])

-- The environment changes in the middle of a loop.
local function running()
    local sum = 0
    for step = 1, 400 do
        sum += offset
        if step == 300 then setfenv(1, { offset = 1000 }) end
    end
    return sum
end
print(running())

-- Environments with the same layout are still different tables.
local function bump() hits += 1 end
local first, second = { hits = 0 }, { hits = 0 }
for step = 1, 300 do
    setfenv(bump, if step % 3 == 0 then first else second)()
end
print(first.hits, second.hits)
