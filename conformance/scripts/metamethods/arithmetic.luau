-- Each operator's handler gets its operands in source order, from the left operand first.
local function operand(name)
    local meta = { __tostring = function() return name end }
    for _, event in { "add", "sub", "mul", "div", "idiv", "mod", "pow", "unm" } do
        meta["__" .. event] = function(a, b)
            return `{name}.{event}({a}, {b})`, "dropped"
        end
    end
    return setmetatable({}, meta)
end
local L, R = operand("L"), operand("R")

print(L + R, R - L, L * R, R / L, L // R, R % L, L ^ R, -L)
print(L + 1, L - 1, L * 1, L / 1, L // 1, L % 1, L ^ 2)
print(1 + R, 1 - R, 2 * R, 1 / R, 1 // R, 1 % R, 2 ^ R)
print("5" + R, L - "5", nil * R, L / true, vector.one * R, 1i + R)

local compound = L
compound //= 3
print(compound)

local silent = setmetatable({}, { __add = function() end, __sub = rawequal, __mul = 5 })
print(silent + 1, silent - silent)
print(pcall(function() return silent * 2 end))

-- Handlers are fetched raw, so they are not inherited.
local derived = setmetatable({}, setmetatable({}, { __index = getmetatable(L) }))
print(pcall(function() return derived + 1 end))
