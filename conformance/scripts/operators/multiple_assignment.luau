-- All values and all target tables and keys are read before anything is written.
local a, b, c = 1, 2, 3
a, b = b, a
print(a, b)
a, b, c = b, c, a
print(a, b, c)
a, b = a + b, a - b
print(a, b)
a, b, c = 0
print(a, b, c)
a, b, c = "first", string.byte("xyz", 1, 3)
print(a, b, c)

local index, list = 1, {}
index, list[index] = 2, "one"
list[index], index = "two", 3
print(index, list[1], list[2], list[3])
list[1], list[2] = list[2], list[1]
print(list[1], list[2])

local node = {}
local head = node
node, node.next = { name = "second" }, "on the old node"
print(head.next, node.next)

local up = 1
local function rotate()
    up, global, head.field = global, head.field, up
end
global, head.field = 2, 3
rotate()
print(up, global, head.field)

-- The target of a single assignment is not written until its value is complete.
local value = 1
value = { value, value + 1, { value } }
print(value[1], value[2], value[3][1])
value = "x"
value = "<" .. value .. ">" .. value
value = `[{value}|{value}]`
value = string.rep(value, 2, value)
print(value)
