-- Each pass of a loop has its own variables, however the pass ends.
local captured = {}
local function report(label)
    local values = {}
    for index, read in captured do
        values[index] = read()
    end
    print(label, table.concat(values, " "))
    table.clear(captured)
end

for index = 1, 3 do
    table.insert(captured, function() return index end)
    index *= 10
end
report("numeric")

for key, value in { "a", "b" } do
    table.insert(captured, function() return key .. value end)
    value = value:upper()
end
report("generic")

local pass = 0
while true do
    pass += 1
    local own = pass
    table.insert(captured, function() return own end)
    own += 100
    if pass == 1 then continue end
    do
        local inner = -pass
        table.insert(captured, function() return inner end)
        inner *= 2
        if pass == 3 then break end
    end
end
local reuse1, reuse2 = "x", "y"
report("while")

pass = 0
repeat
    pass += 1
    local own = pass
    table.insert(captured, function() return own end)
    own *= 2
    if pass == 2 then continue end
    own += 1
until (function() return own > 6 end)()
report("repeat")

local function returnsFromLoop()
    for index = 1, 5 do
        local own = index
        table.insert(captured, function() return own end)
        own += 0.5
        if index == 2 then return end
    end
end
returnsFromLoop()
report("return")
