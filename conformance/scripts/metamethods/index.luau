-- `__index` and `__newindex` apply to absent keys only.
local traced = setmetatable({ present = false }, {
    __index = function(_, key)
        print("get", key)
        return "default", "dropped"
    end,
    __newindex = function(self, key, value)
        print("set", key, value)
        if value == "keep" then rawset(self, key, value) end
    end,
})
print(traced.present, traced.absent, traced[1], traced[nil], traced[0 / 0], rawget(traced, "absent"))
traced.present = true
traced.absent = 1
traced.absent = nil
traced[1] = "keep"
traced[1] = "direct"
traced[nil] = "nil key"
print(traced[1])
table.insert(traced, "raw")
print(traced[2])

local store = {}
local middle = setmetatable({ stops = 0 }, { __index = store, __newindex = store })
local front = setmetatable({}, { __index = middle, __newindex = middle })
front.passes, front.stops = 1, 2
print(next(front), store.passes, store.stops, middle.stops, front.passes)

print(setmetatable({}, { __index = "text" }).len == string.len, setmetatable({}, { __index = vector.one }).x)
print(setmetatable({}, { __index = rawequal }).key)
print(pcall(function() return setmetatable({}, { __index = 5 }).key end))
print(pcall(function() setmetatable({}, { __newindex = true }).key = 1 end))

local function chain(length)
    local link = { found = true }
    for _ = 1, length do link = setmetatable({}, { __index = link, __newindex = link }) end
    return link
end
for _, length in { 99, 100 } do
    print(pcall(function() return chain(length).found end))
    print(pcall(function() chain(length).found = 1 end))
end
