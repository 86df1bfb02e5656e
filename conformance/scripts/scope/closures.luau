-- Closures share variables, not values.
local function counter()
    local count = 0
    return function() count += 1 end, function() return count end
end
local bumpA, readA = counter()
local bumpB, readB = counter()
bumpA() bumpA() bumpB()
print(readA(), readB())

local late
local function readLate() return late end
late = "assigned after capture"
print(readLate())

local function outer(parameter)
    return function()
        return function()
            parameter *= 2
            return parameter
        end
    end
end
local middle = outer(1)
print(middle()(), middle()(), middle()(), outer(5)()())

local function swapsItself()
    swapsItself = function() return "second" end
    return "first"
end
print(swapsItself(), swapsItself())

-- The variable stays open while the stack grows and moves.
local open = "before"
local function descend(depth)
    if depth == 0 then
        open = "after"
    else
        descend(depth - 1)
    end
end
descend(300)
print(open)

local escaped
print(pcall(function()
    local kept = "closed by the error"
    escaped = function() return kept end
    kept ..= "!"
    error("unwind", 0)
end))
print(select("#", string.byte("overwrite the stack", 1, -1)), escaped())
