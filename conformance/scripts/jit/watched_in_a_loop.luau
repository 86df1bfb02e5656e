-- A metatable comes to be watched in the middle of a loop, after the loop has checked that it was not.
local function run(rounds, changeAt)
    local choices = { { value = 1 }, { value = 2 } }
    local class = { __index = choices[1], count = 0 }
    local object, total = setmetatable({}, class), 0
    for round = 1, rounds do
        class.count = round
        total += object.value
        class.__index = choices[round // changeAt + 1]
    end
    return total
end

print(run(2000, 1500))
