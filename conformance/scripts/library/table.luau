-- The table library on ordinary lists.
local list = { "b" }
local function show(...) print(table.concat(list, ","), ...) end
show(table.insert(list, "d"))
show(table.insert(list, 1, "a"))
show(table.insert(list, 3, "c"))
show(table.insert(list, 5, "e"))
print(table.remove(list), table.remove(list, 1), table.remove(list, 2), table.remove(list, 3), table.remove(list, 0))
show(table.insert(list, 10, "far"), list[10])
print(pcall(table.insert, list))
print(pcall(table.insert, list, 1, 2, 3))

for _, range in { { 1, 3, 2 }, { 2, 4, 1 }, { 1, 4, 5 }, { 3, 2, 1 }, { 1, 2, 1 } } do
    list = { 1, 2, 3, 4 }
    print(table.move(list, range[1], range[2], range[3]) == list, table.concat(list, ","))
end
local shifted = table.move({ [-1] = "a", [0] = "b", "c" }, -1, 1, 1, {})
print(table.concat(shifted), table.concat({ 1, 2.5, "x" }, ", ", 2), table.concat({}, "x"), table.concat(shifted, "-", 3, 2))
print(pcall(table.concat, { 1, {}, 3 }))
print(pcall(table.concat, { 1 }, "", 1, 2))

local packed = table.pack(1, nil, 3, nil)
print(packed.n, table.pack().n, table.unpack(packed, 0, packed.n))
print(table.find({ 5, 6, 5 }, 5), table.find({ 5, 6, 5 }, 5, 2), table.find({ 5, nil, 7 }, 7), table.find({ 1 }, "1"))
print(table.maxn({ 1, [7.5] = 1, [-9] = 1, x = 1 }), table.maxn({}), table.getn({ 1, 2 }))

local rows = table.create(2, {})
local copy = table.clone({ rows, name = "n" })
print(rows[1] == rows[2], copy[1] == rows, copy.name)
table.foreachi({ "x", "y" }, print)
table.foreach({ only = 1 }, print)
print(table.foreachi({ 4, 5, 6 }, function(index, value) return if value == 5 then index else nil end))
