-- Operators that have only seen numbers meet other types.
local Wrapped = {
    __add = function() return "add" end,
    __mul = function() return "mul" end,
    __unm = function() return "unm" end,
    __lt = function() return true end,
    __concat = function() return "concat" end,
}
local wrapped = setmetatable({}, Wrapped)

for _, site in {
    function(a, b) return a + b end,
    function(a, b) return a * b + a end,
    function(a) return a * 2 end,
    function(a) return -a end,
    function(a, b) return a < b end,
    function(a, b) return a .. b end,
} do
    for step = 1, 250 do site(step, 0.5) end
    for _, operand in { "3", vector.one, wrapped, 3i, 3 } do
        print(pcall(site, operand, operand))
    end
end

-- A running total changes type partway through a loop.
local total = 0
for step = 1, 300 do
    total = total * 1
    total += if step <= 200 then 1 else vector.one
    if step == 200 then total = vector.one * total end
end
print(total)

-- A counter leaves the 32-bit range, and a product becomes negative zero.
local counter, product = 2 ^ 31 - 200, nil
for step = 299, 0, -1 do
    counter += 1
    product = step * -3
end
print(counter, product)
