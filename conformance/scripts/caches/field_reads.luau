-- A read that has only ever seen one layout meets others.
local function readY(subject) return subject.y end
local function warm(subject)
    for _ = 1, 300 do readY(subject) end
    return subject
end

local point = warm({ x = 1, y = 2 })
print(readY({ y = 3, x = 4 }), readY({ x = 5 }), readY({ x = 6, z = 7 }), readY({ 8, 9 }), readY(point))
warm(point).y = "another type"
print(readY(point))
warm(point).y = nil
print(readY(point), point.x)
warm(point).y = false
print(readY(point))
warm(point).x = nil
print(readY(point))
rawset(warm(point), "y", "raw")
print(readY(point))
table.clear(warm(point))
print(readY(point))

-- A removed field falls through to the metatable, although its slot may remain.
local backed = warm(setmetatable({ y = "own" }, { __index = { y = "inherited" } }))
backed.y = nil
print(readY(backed))
warm(backed).y = "own again"
print(readY(backed))
print(readY(setmetatable({ y = nil }, getmetatable(backed))))

warm(point)
print(readY(vector.create(1, 2, 3)), readY("text"), pcall(readY, nil))
warm(vector.one)
print(readY({ y = "table" }), pcall(readY, 5))
