-- Operands, arguments and assignment targets are evaluated from left to right.
local log = {}
local function step(label, value)
    table.insert(log, label)
    return value
end
local function flush(...)
    print(table.concat(log, " "), ...)
    table.clear(log)
end

flush(step("a", 1) + step("b", 2) * step("c", 3) ^ step("d", 2))
flush(step("a", 1) > step("b", 2), step("c", 1) >= step("d", 2))
flush(step("a", "x") .. step("b", "y") .. step("c", "z"))
flush(step("callee", math.max)(step("a", 1), step("b", 2)))
flush(step("object", "ab"):rep(step("argument", 2)))
flush(#{ step("a", 1), [step("key", "k")] = step("value", 2), named = step("b", 3), step("c", 4) })

local store = {}
step("t1", store)[step("k1", 1)], step("t2", store)[step("k2", 2)] = step("v1", "a"), step("v2", "b")
flush(store[1], store[2])
local kept = step("kept", 1), step("surplus", 2)
flush(kept)

local watched = setmetatable({}, { __newindex = function(_, key) step("set " .. key) end })
watched.a, watched.b, watched.c = 1, 2, 3
flush()

-- A method is looked up after its arguments have been evaluated; a field, before.
local object = { run = function() return "old" end }
local function replace(label)
    object.run = function() return label end
end
print(object:run(replace("new")), object.run(replace("newer")))
