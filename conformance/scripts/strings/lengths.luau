-- A string is the same string however it was made, on both sides of each length at which its form changes.

local source = "a\0\255 \0\0z0123456789\200abcdefghijklmnopqrstuvwxyz\0ABCDEFGHIJKLMNOPQRSTUVWXYZ"
local failures = 0

for length = 0, 66 do
    local whole = string.sub(source, 1, length)
    local keys = { [whole] = true }
    local function check(how, text)
        if text ~= whole or not keys[text] or #text ~= length then
            failures += 1
            print(how, length)
        end
    end
    check("characters", table.concat(string.split(whole, "")))
    check("codes", string.char(string.byte(whole, 1, -1)))
    check("buffer", buffer.tostring(buffer.fromstring(whole)))
    for cut = 0, length do
        local left, right = string.sub(whole, 1, cut), string.sub(whole, cut + 1)
        check("..", left .. right)
        check("three parts", left .. "" .. right)
        check("interpolation", `{left}{right}`)
        check("format", string.format("%s%*", left, right))
        check("list", table.concat({ left, right }))
        check("separator", table.concat({ "", right }, left))
    end
end
print(failures)

-- Zeros at the end count, in equality and in order.
local padded = {}
for zeros = 17, 0, -1 do
    table.insert(padded, "ab" .. string.rep("\0", zeros))
    table.insert(padded, "ab" .. string.rep("\0", zeros) .. "\255")
end
local compared = table.clone(padded)
table.sort(padded)
table.sort(compared, function(a, b)
    return a < b
end)
local order = {}
for index, text in padded do
    order[index] = `{#text}{if text == compared[index] then "" else "!"}`
end
print(table.concat(order, " "))

-- Numbers of each length, alone and where they make a string cross a boundary.
for digits = 0, 17 do
    local n = 10 ^ digits
    print(n - 1, -n, "id:" .. n + 1, `{1 - n}/{n}`, string.format("%d|%s", -n, n), table.concat({ n, "x", -0 * n }, n))
end
