-- `and` and `or` give an operand, and agree with themselves as conditions.
local values = table.pack(nil, false, true, 0, "")
for i = 1, values.n do
    for j = 1, values.n do
        local a, b = values[i], values[j]
        local branches = ""
        if a and b then branches ..= "A" end
        if a or b then branches ..= "O" end
        if not a and b then branches ..= "N" end
        if not (a or not b) then branches ..= "M" end
        if (a and b) == b then branches ..= "E" end
        print(a and b, a or b, not a, a and b or "else", (a or b) and "then", a == b or b, a and 1, a or 2, branches)
    end
end

local function logged(value)
    print("evaluate", value)
    return value, "dropped"
end
print(logged(false) and logged(1) or logged(nil) or logged(2) and logged(3))

-- The target is also an operand.
local target, other = 1, nil
target = other and target or target + 1
print(target)
target = target and other or target
print(target)
