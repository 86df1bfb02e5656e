-- An array of numbers stays correct when it takes another type or a hole, by any route.
local function numbers()
    local list = {}
    for index = 1, 6 do list[index] = index * 1.5 end
    return list
end
local function show(label, list)
    local parts, visited = {}, 0
    for index = 1, 8 do parts[index] = tostring(list[index]) end
    for _ in list do visited += 1 end
    print(label, visited, table.concat(parts, " "))
end
local function set(list, index, value) list[index] = value end

local warm = numbers()
for step = 1, 300 do set(warm, step % 6 + 1, step) end
show("warm", warm)

local others = table.pack("text", "7", false, 7i, vector.one, nil, 0 / 0, -0)
for position = 1, others.n do
    local other = others[position]
    for _, route in {
        { "store", function(list) set(list, 3, other) end },
        { "append", function(list) set(list, 7, other) end },
        { "rawset", function(list) rawset(list, 1, other) end },
        { "insert", function(list) table.insert(list, other) end },
        { "insert at", function(list) table.insert(list, 2, other) end },
        { "move", function(list) table.move({ other, other }, 1, 2, 5, list) end },
    } do
        local list = numbers()
        route[2](list)
        show(route[1], list)
    end
end

local gap = numbers()
gap[8] = 8
show("gap", gap)
gap[7] = 7
print(#gap)
local clone = table.clone(gap)
clone[1] = "copy only"
print(gap[1], clone[1])
table.clear(gap)
show("cleared", gap)
gap[1] = "reused"
show("reused", gap)
show("numbers over strings", table.move(numbers(), 1, 3, 2, { "a", "b", "c", "d", "e" }))
show("past the end", table.move(numbers(), 5, 8, 1, numbers()))
show("reserved", table.create(8))
