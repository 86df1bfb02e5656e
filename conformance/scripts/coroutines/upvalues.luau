-- A variable on a coroutine's stack outlives whatever happens to the coroutine.
local function start(ending)
    local get, set
    local thread = coroutine.create(function()
        local shared = { "initial" }
        get = function() return shared[1] end
        set = function(text) shared = { text } end
        coroutine.yield()
        print("the coroutine sees", shared[1])
        ending()
    end)
    coroutine.resume(thread)
    return thread, get, set
end
local function deepen(depth)
    if depth > 0 then deepen(depth - 1) else coroutine.yield() end
end

for _, case in {
    { "returned", os.clock, coroutine.resume },
    { "failed", error, coroutine.resume },
    { "stack grew", function() deepen(200) end, coroutine.resume },
    { "closed", error, coroutine.close },
    { "abandoned", error, type },
} do
    local thread, get, set = start(case[2])
    collectgarbage("collect")
    set("while suspended")
    case[3](thread)
    thread = nil
    collectgarbage("collect")
    local before = get()
    set("afterwards")
    for index = 1, 20 do coroutine.wrap(function() local filler = { index } coroutine.yield() end)() end
    collectgarbage("collect")
    print(case[1], before, get())
end

-- The other direction: coroutines writing a variable of their resumer.
local total = 0
local workers = {}
for id = 1, 5 do
    workers[id] = coroutine.wrap(function()
        while true do
            total = total * 2 + id
            coroutine.yield()
        end
    end)
end
for step = 1, 12 do workers[step % 5 + 1]() end
print(total)
