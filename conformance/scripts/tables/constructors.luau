-- List items, named fields and computed keys in one constructor.
local mixed = { "a", x = 1, "b", ["y"] = 2, [10] = "ten"; "c", [1.5] = "fraction", [true] = "yes" }
print(#mixed, mixed[1], mixed[2], mixed[3], mixed.x, mixed.y, mixed[10], mixed[1.5], mixed[true])
print(({ x = 1, x = 2 }).x, ({ x = 1, ["x"] = nil }).x, ({ x = nil, x = 3 }).x)
print(({ [1] = "keyed", "listed" })[1], ({ "listed", [1] = "keyed" })[1], ({ [2] = "keyed", "a", nil })[2])
print(next({ x = nil }), next({ nil }), next({ [1] = nil }), #{ [1] = "a", [2] = "b", [3] = "c" })

local long = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, "x", 19, string.byte("abc", 1, 3) }
print(#long, table.concat(long, " ", 15))

-- Each evaluation makes a new table, even when every field is a constant.
local function fresh()
    return { count = 0, name = "n", inner = { 1 } }
end
local first = fresh()
first.count, first.name, first.extra, first.inner[1] = 1, nil, true, 2
local second = fresh()
print(first == second, second.count, second.name, second.extra, second.inner[1])

print(pcall(function(key) return { [key] = 1 } end, nil))
print(pcall(function(key) return { [key] = 1 } end, 0 / 0))
