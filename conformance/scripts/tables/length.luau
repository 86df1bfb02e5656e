-- `#` with holes, in the cases where the answer is pinned to Luau's.
-- Bit n of `pattern` says whether slot n + 1 is filled.
for size = 1, 6 do
    local constructed, spread, packed = {}, {}, {}
    for pattern = 0, 2 ^ size - 1 do
        local items = {}
        for slot = 1, size do
            items[slot] = if bit32.btest(pattern, 2 ^ (slot - 1)) then "1" else "nil"
        end
        local list = table.concat(items, ",")
        local chunk = loadstring(`return #\{{list}}, #\{...}, #table.pack(...)`)
        local a, b, c = chunk(loadstring("return " .. list)())
        table.insert(constructed, a)
        table.insert(spread, b)
        table.insert(packed, c)
    end
    print(table.concat(constructed), table.concat(spread), table.concat(packed))
end
print(#{ "a", nil, "c", x = 1 }, select("#", unpack({ nil, nil, 3 })), rawlen({ 1, nil, 3 }))

local created = table.create(8)
print(#created, #table.create(8, false), #table.create(0, 1))
created[1], created[2] = "a", "b"
print(#created)
created[8] = "last"
print(#created)

local full = table.create(5, 0)
full[3] = nil
print(#full)

for _, size in { 3, 4, 5, 8, 9, 16, 20 } do
    local filled = {}
    for index = 1, size do
        filled[index] = index
    end
    filled[2] = nil
    print(size, #filled)
end
