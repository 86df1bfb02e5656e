-- The iterator protocol, and the built-in iterators used in unusual ways.
local function upTo(limit, previous)
    if previous < limit then
        return previous + 1, previous * 2, "third"
    end
end
for a in upTo, 2, 0 do print(a) end
for a, b, c, d in upTo, 2, 0, "surplus" do print(a, b, c, d) end
for a in upTo, 3, 0 do
    print(a)
    a = 100
end

local results = { false, 0 }
for value in function() return table.remove(results, 1) end do
    print("only nil stops", value)
end

for index, value, extra in { "a", "b" } do print(index, value, extra) end
for index in { "a", "b" } do print(index) end
for index, value in next, { "a", "b", "c" }, 1 do print(index, value) end
for index, value in ipairs({ "a", false, nil, "d" }) do print(index, value) end
for index, value in ipairs({}), { "a", "b", "c" }, 2 do print(index, value) end
for key, value in pairs({ only = true }) do print(key, value) end

local callable = setmetatable({}, { __call = function(_, state, previous) return upTo(state, previous) end })
for a in callable, 2, 0 do print("callable", a) end

-- `ipairs`, `pairs` and plain iteration are all raw.
local backed = setmetatable({ "own" }, { __index = { "x", "inherited" }, __pairs = error, __len = error })
for _, value in ipairs(backed) do print(value) end
for _, value in pairs(backed) do print(value) end
for _, value in backed do print(value) end

for _, subject in { 1, "text", true, buffer.create(1), newproxy() } do
    print(pcall(function() for _ in subject do end end))
end
print(pcall(function() for _ in nil do end end))
print(pcall(function() for _ in pairs(nil) do end end))
print(pcall(function() for _ in next, 5 do end end))
print(pcall(function() for _ in next, {}, "absent" do end end))
