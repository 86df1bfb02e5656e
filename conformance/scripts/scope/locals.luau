-- Where a local's scope starts and ends.
local x = 1
do
    local x = x + 1
    local x, y = x * 10, x
    print(x, y)
end
print(x, y)

if x == 1 then local x = "then" print(x) else local x = "else" print(x) end
for x = x, x + 1 do print(x) end
for _, x in { x + 5 } do print(x) end

-- A declaration without a value resets the register on every pass.
for pass = 1, 3 do
    local a, b, c
    print(a, b, c)
    a, b, c = pass, pass, pass
end
do local stale1, stale2 = "left", "over" end
do local fresh1, fresh2 print(fresh1, fresh2) end

local tries = 0
repeat
    tries += 1
    local done = tries == 3
until done
print(tries, done)

local math = { floor = function() return "shadowed" end }
local pairs = function() return ipairs({ "not", "pairs" }) end
print(math.floor(1.5))
for index, word in pairs({}) do print(index, word) end
