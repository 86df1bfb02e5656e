--# heavy
-- The collector runs by itself, with nothing but short-lived garbage to prompt it.
local weak = setmetatable({}, { __mode = "v" })
coroutine.wrap(function()
    local old = {}
    weak[1] = old
    collectgarbage("collect")
    collectgarbage("collect")
end)()
-- Reading the entry would leave it in a register, and so keep it alive.
local rounds = 0
repeat
    rounds += 1
    local _ = table.create(20, rounds)
until #weak == 0 or rounds == 2e7
print("an old weak entry went", #weak == 0)

-- Old holders of each kind take new objects while minor collections run.
local holders = {}
for index = 1, 200 do
    local captured
    holders[index] = {
        list = { 0 },
        swap = function(value)
            captured, value = value, captured
            return value
        end,
        thread = coroutine.wrap(function(value)
            local previous
            while true do previous, value = value, coroutine.yield(previous) end
        end),
    }
end
collectgarbage("collect")
local sum = 0
for round = 1, 500 do
    for _, holder in holders do
        local swapped, yielded = holder.swap({ round }), holder.thread({ round })
        if round > 1 then
            sum += swapped[1] + yielded[1] + holder.list[1][1] + #holder.text + getmetatable(holder.list)[1]
        end
        holder.list[1], holder.text = { round }, string.rep("x", round % 90)
        setmetatable(holder.list, { round })
    end
end
print(sum)

-- A chain too long to mark recursively, and its memory coming back.
holders = nil
collectgarbage("collect")
local baseline = collectgarbage("count")
coroutine.wrap(function()
    local head
    for index = 1, 300000 do head = { next = head, index = index } end
    collectgarbage("collect")
    print("grew", collectgarbage("count") > baseline + 4000)
    local length = 0
    while head do length, head = length + 1, head.next end
    print(length)
end)()
collectgarbage("collect")
print("shrank", collectgarbage("count") < baseline + 2000)
